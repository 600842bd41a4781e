"""Tasks on a Dask cluster whose workers share the caller's file system."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from .errors import LacunarError

_CONNECT_SECONDS = 10
_MOST_QUEUED = 1000


def run_on_cluster(
    task: Callable[[Any], Any], items: Sequence[Any], address: str, finish: Callable[[int, Any], None]
) -> None:
    """Dask reruns the tasks of a lost worker, which is safe as every write is atomic."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise LacunarError("--scheduler needs Dask; install Lacunar with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise LacunarError(f"No Dask scheduler answers at {address}; check the address that it printed.") from None
    with client:
        waiting = (client.submit(_run, task, index, item, pure=False) for index, item in enumerate(items))
        running: Any = as_completed(list(islice(waiting, _MOST_QUEUED)), loop=client.loop)
        try:
            for future in running:
                finish(*future.result())
                future.release()
                running.update(list(islice(waiting, 1)))
        except KilledWorker:
            raise LacunarError("A task killed several workers; give them more memory and run again.") from None


def _run(task: Callable[[Any], Any], index: int, item: Any) -> tuple[int, Any]:
    import cv2

    cv2.setNumThreads(1)  # Dask counts a task as one core, and limits the other libraries itself
    return index, task(item)
