"""One way to run many independent tasks: here, on all cores, or on a Dask cluster."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from .console import progress
from .devices import pick_device
from .errors import LacunarError

Item = TypeVar("Item")
Result = TypeVar("Result")
Finish = Callable[[int, Any], None]

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VIPS_CONCURRENCY")
_MOST_GPU_JOBS = 2  # one computes while the other reads and writes
_IDLE_SECONDS = 10  # the workers of a killed run leave after this long


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # cores to use; all by default
    scheduler: str | None = None  # a Dask scheduler's address

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise LacunarError(f"--jobs is {self.jobs}, but must be at least 1.")

    @property
    def cores(self) -> int:
        from loky import cpu_count

        return self.jobs or cpu_count()

    def on(self, device: str) -> "Workers":
        """For tasks that run a network. Each process holds its own copy, so by default a GPU gets few."""
        if self.scheduler or pick_device(device).type != "cuda":
            return self
        return Workers(self.jobs or min(self.cores, _MOST_GPU_JOBS))


def run_all(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    workers: Workers | None = None,
    description: str = "Working",
    on_result: Callable[[Item, Result], None] | None = None,
) -> list[Result]:
    """Results in the items' order. The task must pickle, be safe to repeat, and be given absolute paths.

    `on_result` is called in this process as each ends, one call at a time. The first error stops the run.
    """
    workers = workers or Workers()
    results: list[Any] = [None] * len(items)
    if not items:
        return results
    with progress(len(items), description) as advance:

        def finish(index: int, result: Result) -> None:
            results[index] = result
            if on_result:
                on_result(items[index], result)
            advance()

        if workers.scheduler:
            from .cluster import run_on_cluster

            run_on_cluster(task, items, workers.scheduler, finish)
        else:
            _run_here(task, items, workers.cores, finish)
    return results


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Keep OpenCV, BLAS and torch to their share of the cores."""
    import cv2
    from threadpoolctl import threadpool_limits

    with ExitStack() as undo:
        undo.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(count)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(count)
        elif "OMP_NUM_THREADS" not in os.environ:  # a task may yet load torch, which reads this once
            undo.callback(os.environ.pop, "OMP_NUM_THREADS")
            undo.callback(_free_torch, os.cpu_count() or 1)
            os.environ["OMP_NUM_THREADS"] = str(count)
        undo.enter_context(threadpool_limits(count, user_api="blas"))
        yield


def _free_torch(count: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)


_worker_task: Any = None


def _start_worker(task: Callable[..., Any], threads: int) -> None:
    import signal

    import cv2

    global _worker_task
    _worker_task = task
    cv2.setNumThreads(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer


def _run_in_worker(item: Any) -> Any:
    return _worker_task(item)


def _run_here(task: Callable[[Any], Any], items: Sequence[Any], cores: int, finish: Finish) -> None:
    """This process works from the start, and each other one joins once it is up, so small runs wait for none."""
    lanes = min(cores, len(items))
    threads = cores // lanes
    waiting = iter(enumerate(items))
    lock, failures = threading.Lock(), []

    def work(run: Callable[[Any], Any]) -> None:
        while not failures:
            with lock:
                if (entry := next(waiting, None)) is None:
                    return
                busy.add(threading.current_thread())
            result = run(entry[1])
            with lock:
                finish(entry[0], result)

    def work_through(pool: Any) -> None:
        try:
            pool.submit(int).result()
            work(lambda item: pool.submit(_run_in_worker, item).result())
        except BrokenExecutor:
            # Lost before its first task, a worker costs nothing but speed.
            if threading.current_thread() in busy:
                failures.append(LacunarError("A worker died, perhaps out of memory; run again with fewer --jobs."))
        except BaseException as error:
            if threading.current_thread() in busy:
                failures.append(error)

    busy: set[threading.Thread] = set()
    with ExitStack() as stack:
        stack.enter_context(limited_threads(threads))
        for _ in range(lanes - 1):
            pool = _one_worker(task, threads)
            stack.callback(pool.shutdown, kill_workers=True)
            threading.Thread(target=work_through, args=(pool,), daemon=True).start()
        work(task)
        with lock:
            others = busy - {threading.current_thread()}
        for thread in others:
            thread.join()
        if failures:
            raise failures[0]


def _one_worker(task: Callable[[Any], Any], threads: int) -> Any:
    from loky import ProcessPoolExecutor

    limits = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    return ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=_start_worker, initargs=(task, threads), env=limits
    )
