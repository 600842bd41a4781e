"""The one error that bad input raises."""

from collections.abc import Sequence

MOST_LISTED = 50


class LacunarError(ValueError):
    """Bad input. The message names the file or setting, the cause and what to do."""


def raise_if_any(problems: Sequence[str | None]) -> None:
    """Report every problem at once, so that the user mends them in one go."""
    found = list(dict.fromkeys(problem for problem in problems if problem))
    if len(found) == 1:
        raise LacunarError(found[0])
    if found:
        lines = [f"{len(found)} problems:", *(f"- {problem}" for problem in found[:MOST_LISTED])]
        if len(found) > MOST_LISTED:
            lines.append(f"- and {len(found) - MOST_LISTED} more")
        raise LacunarError("\n".join(lines))
