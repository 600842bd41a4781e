"""What a run leaves to be looked at: its history, its curves and its sample pictures."""

import math
from pathlib import Path

import torch
from matplotlib.figure import Figure
from torch import Tensor
from torch.nn import functional as F

from ...core.files import atomic, write_text
from ...core.images import write_image
from ...core.pixels import from_float

History = list[dict[str, float]]
POSITION = ("step", "epoch", "stage", "minutes")


def _columns(history: History) -> list[str]:
    return list(dict.fromkeys(name for row in history for name in row))


def write_history(path: Path, history: History) -> None:
    names = _columns(history)
    rows = ([f"{row[name]:.10g}" if name in row else "" for name in names] for row in history)
    write_text(path, "".join(",".join(cells) + "\n" for cells in (names, *rows)))


def write_curves(path: Path, history: History) -> None:
    names = [name for name in _columns(history) if name not in POSITION]
    columns = min(len(names), 4)
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(3.2 * columns, 2.4 * rows))
    figure.subplots_adjust(0.2 / columns, 0.2 / rows, 0.98, 1 - 0.12 / rows, wspace=0.3, hspace=0.55)
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, index + 1, title=name, xlabel="step")
        axes.plot(*zip(*((row["step"], row[name]) for row in history if name in row), strict=True), ".-")
        axes.locator_params(nbins=4)
    with atomic(path) as temporary:
        figure.savefig(temporary, format="png", dpi=80)


def write_samples(path: Path, rows: list[Tensor]) -> None:
    """One column for each patch."""
    strips = [torch.cat(list(F.pad(row[:8].float().expand(-1, 3, -1, -1), (1, 1, 1, 1), value=1)), 2) for row in rows]
    sheet = torch.cat(strips, 1).nan_to_num().clamp(0, 1).permute(1, 2, 0).contiguous().cpu().numpy()
    write_image(path, from_float(sheet, "uint8"))
