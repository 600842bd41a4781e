"""The parts of one image, computed side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], count: int, prepare: Callable[[], object] | None = None
) -> Iterator[Result]:
    """`map` on `count` threads, each of which first calls `prepare`. Few results wait, so memory stays bounded."""
    if count <= 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(count, initializer=prepare)
    try:
        submitted = (pool.submit(work, item) for item in items)
        running: deque[Future[Result]] = deque(islice(submitted, 2 * count))
        while running:
            yield running.popleft().result()
            running.extend(islice(submitted, 1))
    finally:
        pool.shutdown(cancel_futures=True)
