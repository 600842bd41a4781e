"""Print each speed ratio beside its target: `python -m lacunar.benchmarks.speed [TOPIC...]`."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path


def main(topics: list[str]) -> None:
    # One thread for all, so that processor time holds no spinning; set before NumPy loads.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    import cv2

    cv2.setNumThreads(1)
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
    print("| Job | Peer | Lacunar, s | Peer, s | Ratio | Target | Remark |\n|---|---|--:|--:|--:|--:|---|")
    for topic in topics or found:
        for row in getattr(importlib.import_module(f".{topic}", __package__), "run", tuple)():
            ratio = row.theirs / row.ours
            target = f"{row.target:g}x" + ("" if ratio >= row.target else ", missed")
            cells = row.job, row.peer, f"{row.ours:.3g}", f"{row.theirs:.3g}", f"{ratio:.1f}x", target, row.remark
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
