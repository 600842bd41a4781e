"""Cutting a table that is too wide into blocks of columns."""

from collections.abc import Sequence


def column_blocks(widths: Sequence[int], room: int) -> list[list[int]]:
    """The fewest runs of column indices that fit in `room`, as even in width as they can be."""
    fewest = _filled(widths, room)
    return next((blocks for less in range(room) if len(blocks := _filled(widths, less)) == len(fewest)), fewest)


def _filled(widths: Sequence[int], room: int) -> list[list[int]]:
    blocks: list[list[int]] = [[]]
    for index, width in enumerate(widths):
        if blocks[-1] and sum(widths[i] for i in blocks[-1]) + width > room:
            blocks.append([])
        blocks[-1].append(index)
    return blocks
