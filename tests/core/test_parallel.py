import os
import time

import pytest

from lacunar.core import LacunarError
from lacunar.core.parallel import Workers, run_all


def meeting(folder, in_worker):
    """A task that holds this process until another one has joined in."""
    parent = os.getpid()

    def task(item):
        if os.getpid() != parent:
            (folder / "joined").touch()
            in_worker()
        deadline = time.monotonic() + 120
        while not (folder / "joined").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return item * item, os.getpid()

    return task


def test_results_keep_their_order_across_processes(tmp_path):
    seen = []
    results = run_all(meeting(tmp_path, int), range(30), Workers(2), on_result=lambda item, _: seen.append(item))
    assert [square for square, _ in results] == [item * item for item in range(30)]
    assert len({process for _, process in results}) == 2
    assert sorted(seen) == list(range(30))


def test_a_workers_error_arrives_as_it_is(tmp_path):
    def fail():
        raise LacunarError("page 3 is damaged")

    with pytest.raises(LacunarError, match=r"^page 3 is damaged$"):
        run_all(meeting(tmp_path, fail), range(4), Workers(2))


def test_a_dead_worker_stops_the_run(tmp_path):
    with pytest.raises(LacunarError, match="worker died"):
        run_all(meeting(tmp_path, lambda: os._exit(1)), range(4), Workers(2))


def test_jobs_must_be_positive():
    with pytest.raises(LacunarError, match="at least 1"):
        Workers(0)
