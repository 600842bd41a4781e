"""What every speed benchmark shares."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """Processor seconds for one job, ours and the peer's, from one run."""

    job: str
    peer: str
    ours: float
    theirs: float
    target: float  # the least `theirs / ours` aimed at
    remark: str = ""  # peak memory, a reduced size


def processor_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several runs, which leaves out compilation and other programs' noise."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
