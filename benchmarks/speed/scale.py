"""Time and memory of the commands as inputs grow: `python -m lacunar.benchmarks.speed.scale SCRATCH [TOPIC...]`.

The topics are files, pixels, workers and full. `full` is the palimpsest paper's size, and needs 25 GB in SCRATCH.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("lacunar")
TEST_ONLY = ("--split", "0/0/1")
# Made in a process of its own, since a child's peak memory starts from its parent's.
_DEEP_CAPTURE = """
import sys, cv2, numpy as np
from lacunar import synth
page, size = synth.palimpsest(seed=1), (int(sys.argv[1]), int(sys.argv[2]))
cv2.imwrite("folio.tif", cv2.resize(np.rot90(page.image)[..., ::-1] * np.uint16(257), size, interpolation=2))
cv2.imwrite("mask.png", cv2.resize(np.rot90(page.mask) * np.uint8(255), size, interpolation=0))
"""


def timed(label: str, *arguments: object, kill_when: Callable[[], bool] | None = None) -> None:
    """Print a row. Processor time and memory are the first process's, so they are whole only with `--jobs 1`."""
    start = time.perf_counter()
    process = subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if kill_when:
        while not kill_when():
            time.sleep(0.5)
        process.kill()
    _, status, used = os.wait4(process.pid, 0)
    if status and not kill_when:
        raise SystemExit(f"Failed: lacunar {' '.join(map(str, arguments))}")
    seconds, processor = time.perf_counter() - start, used.ru_utime + used.ru_stime
    print(f"| {label} | {seconds:.1f} | {processor:.1f} | {used.ru_maxrss / 1000:.0f} |", flush=True)


def chain(label: str, count: int, size: str, jobs: int, model: str) -> None:
    options, folder = ("--jobs", jobs), Path(f"{count}-{size}-{jobs}")
    pages, restored = folder / "pages", folder / "restored"
    timed(f"synth, {label}", "synth", "palimpsest", pages, "-n", count, "--size", size, *TEST_ONLY, *options)
    timed(f"masks, {label}", "masks", folder / "masks", "-n", count, "--size", size, *options)
    timed(f"inpaint {model}, {label}", "inpaint", pages, restored, "--model", model, *options)
    timed(f"score, {label}", "score", pages, restored, *options)
    shutil.rmtree(folder)


def files() -> None:
    for count in (10, 1000, 10_000):
        chain(f"{count} files of 64 px", count, "64x64", 1, "telea")


def pixels() -> None:
    for width, height in ((816, 1088), (2580, 3441), (8160, 10880)):
        subprocess.run([sys.executable, "-c", _DEEP_CAPTURE, str(width), str(height)], check=True)
        label, options = f"{width} x {height}, 16 bits", ("--jobs", 1, "--overwrite")
        timed(f"inpaint --mask auto, {label}", "inpaint", "folio.tif", "found", "--mask", "auto", *options)
        timed(f"score, {label}", "score", "folio.tif", "found", "--mask", "mask.png", "--hole", "white", *options)


def workers() -> None:
    for jobs in (1, 2):
        chain(f"24 pages, --jobs {jobs}", 24, "2800x2100", jobs, "biharmonic")


def full() -> None:
    make = ("synth", "palimpsest", "sgp")
    timed("synth, killed after 300 pages", *make, kill_when=Path("sgp/train/truth/0300.png").exists)
    timed("synth, resumed to 1000", *make)
    timed("inpaint, 100 test pages", "inpaint", "sgp", "restored")
    metrics = "psnr,ssim:palimpsest,ciede2000,scielab,ink-f1,letter-error"
    timed("score", "score", "sgp", "restored", "--metrics", metrics, "--scores", "scores.csv")
    for name in ("sgp", "restored", "restored-review"):
        print(f"{name}: {sum(path.stat().st_size for path in Path(name).rglob('*')) / 1e9:.1f} GB", file=sys.stderr)


TOPICS = {topic.__name__: topic for topic in (files, pixels, workers, full)}

if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    print("| Run | Wall, s | Processor, s | Peak, MB |\n|---|--:|--:|--:|")
    for name in sys.argv[2:] or TOPICS:
        TOPICS[name]()
