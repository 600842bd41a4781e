"""Cutting a table that is too wide or too tall into pieces."""

from collections.abc import Sequence


def runs_that_fit(sizes: Sequence[int], room: int) -> list[list[int]]:
    """The fewest runs of indices whose sizes fit in `room`, as even as they can be. None holds less than one."""
    fewest = _filled(sizes, room)
    return next((runs for less in range(room) if len(runs := _filled(sizes, less)) == len(fewest)), fewest)


def _filled(sizes: Sequence[int], room: int) -> list[list[int]]:
    runs: list[list[int]] = [[]]
    for index, size in enumerate(sizes):
        if runs[-1] and sum(sizes[i] for i in runs[-1]) + size > room:
            runs.append([])
        runs[-1].append(index)
    return runs
