"""The installed program, killed, starved of disk and spread over a real Dask cluster."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent
PAGES = ("synth", "palimpsest", "-n", "24", "--size", "700x600", "--split", "0/0/1")

pytestmark = pytest.mark.cluster


def start(*arguments, **options):
    command = [BIN / "lacunar", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    stdout, stderr = process.communicate(timeout=600)
    assert process.returncode == 0, stderr
    return stdout


def wait_for(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, "the process ended or hung first"
        time.sleep(0.005)


def contents(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_bytes() for name in files if not any(p.startswith(".") for p in name.parts)}


def pictures(folder):
    return len(list(folder.rglob("[!.]*.png")))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("unbroken")


@pytest.fixture(scope="module")
def commands(home):
    """Each long command but for its output folder, which one process has filled in `home`."""
    found = {
        "pages": PAGES,
        "masks": ("masks", "-n", "60", "--size", "500x400"),
        "restored": ("inpaint", home / "pages"),
    }
    for name, command in found.items():
        finish(start(*command, home / name, "--jobs", 1))
    return found


@pytest.fixture
def cluster(tmp_path):
    def dask(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [BIN / "dask", *arguments, *options, "--scheduler-file", tmp_path / "scheduler.json"]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")

    from distributed import Client

    processes = [dask("scheduler", "--port", "0"), *(dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))]
    try:
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize("name", ["pages", "masks", "restored"])
def test_a_killed_run_resumes_on_all_cores_to_the_same_files(home, commands, tmp_path, name):
    out = tmp_path / name
    for count, how in ((3, signal.SIGKILL), (12, signal.SIGINT)):
        process = start(
            *commands[name], out, "--jobs", 1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        wait_for(lambda count=count: pictures(out) >= count, process)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
        assert contents(out).items() < contents(home / name).items()
    finish(start(*commands[name], out, "--jobs", 2))
    assert contents(out) == contents(home / name)


@pytest.mark.parametrize("name", ["pages", "restored"])
def test_a_run_that_cannot_write_says_so_and_goes_on_later(home, commands, tmp_path, name):
    out = tmp_path / name
    process = start(*commands[name], out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2))
    stderr = process.communicate()[1]
    assert process.returncode == 2 and "Make room" in stderr and "Traceback" not in stderr
    assert contents(out).items() < contents(home / name).items()
    finish(start(*commands[name], out))
    assert contents(out) == contents(home / name)


@pytest.mark.parametrize("name", ["pages", "masks", "restored"])
def test_dask_gives_the_same_files_though_a_worker_is_killed(home, commands, cluster, tmp_path, name):
    address, worker = cluster
    process = start(*commands[name], name, "--scheduler", address, cwd=tmp_path)
    wait_for(lambda: pictures(tmp_path / name) >= 6, process)
    worker.kill()
    finish(process)
    assert contents(tmp_path / name) == contents(home / name)
    assert not list((tmp_path / name).rglob(".part-*"))


def test_scores_are_the_same_from_one_process_all_cores_and_dask(home, commands, cluster, tmp_path):
    address, worker = cluster
    command = ("score", "pages", "restored", "--metrics", "psnr,ssim,ciede2000,scielab,ink-f1,letter-error")
    finish(start(*command, "--jobs", 1, "--scores", tmp_path / "one.csv", cwd=home))
    finish(start(*command, "--jobs", 2, "--scores", tmp_path / "all.csv", cwd=home))
    process = start(*command, "--scheduler", address, "--scores", tmp_path / "dask.csv", cwd=home)
    from distributed import Client

    with Client(address) as client:
        wait_for(lambda: any(client.processing().values()), process)
    worker.kill()
    finish(process)
    assert len({(tmp_path / name).read_text() for name in ("one.csv", "all.csv", "dask.csv")}) == 1
