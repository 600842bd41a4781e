"""Figures 12 to 14."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.images import read_image
from ....core.pixels import Image
from ....metrics import scielab_map
from ....metrics.cnn import LAYERS
from ....synth.contact_sheet import thumbnail
from ...cases import Case
from ...tables import Cell
from ..results import Results
from ..run import Drawing
from .plans import CNN_METRICS, COLOUR_GAN, EDGECONNECT, GANS, Plan
from .tables import CNN

LEVELS = {-2: "#08308f", -1: "#3fa9f5", 1: "#ffe119", 2: "#f58220"}  # in standard deviations
COLOURS = {COLOUR_GAN: "#e08a00", EDGECONNECT: "#1f5fbf"}


def advantage(case: Case) -> NDArray[np.float32]:
    """The S-CIELAB error of EdgeConnect less that of the colour-balanced GAN."""
    truth, profile = read_image(case.truth), case.read_profile()
    balanced, plain = (scielab_map(truth, case.read_output(gan, truth, None), profile=profile) for gan in GANS)
    return plain - balanced


def difference_contours(cases: Sequence[Case]) -> Drawing:
    from matplotlib.lines import Line2D

    figure, grid = _grid(math.ceil(len(cases) / 2), min(len(cases), 2), 5.5, 5)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, case in zip(grid.flat, cases, strict=False):
        gaps = advantage(case)
        sigma = float(gaps.std())
        axes.imshow(thumbnail(read_image(case.truth), None).mean(2), cmap="gray", vmin=0, vmax=255, alpha=0.6)
        if sigma:
            axes.contour(gaps, [level * sigma for level in LEVELS], colors=list(LEVELS.values()), linewidths=0.8)
        axes.set_title(f"{ascii(case.name)[1:-1]}: σ = {sigma:.2f}, mean {gaps.mean():+.2f}", parse_math=False)
    lines = [Line2D([], [], color=colour, label=f"{level:+d} σ") for level, colour in LEVELS.items()]
    figure.legend(handles=lines, loc="outside lower center", ncols=len(lines))
    caption = (
        f"Contours of the S-CIELAB error of {EDGECONNECT} less that of {COLOUR_GAN}, at one and two standard "
        f"deviations of each picture's map. Yellow and orange are where {COLOUR_GAN} is nearer the truth."
    )
    return Drawing(12, _pixels(figure), caption)


def cnn_plots(results: Results, plan: Plan) -> Iterator[Drawing]:
    if CNN not in results.scores:
        return
    scores = results.scores[CNN]
    kinds, gans = list(scores.groups), [gan for gan in GANS if gan in scores.methods]
    means = "Means with their 95 % intervals, which the paired tests narrow; higher is better."

    figure, grid = _grid(1, len(CNN_METRICS), 4, 3.4)
    for axes, (metric, title) in zip(grid.flat, CNN_METRICS.items(), strict=True):
        for gan in gans:
            _points(axes, kinds, gan, [scores.cell(gan, plan.cnn_metric(metric), group=kind) for kind in kinds])
        axes.set_title(title)
    grid[0, 0].legend()
    yield Drawing(13, _pixels(figure), f"The CNN metrics, pooled over the layers of {plan.backbone}. {means}")

    figure, grid = _grid(len(CNN_METRICS), len(kinds), 3.2, 2.7)
    for row, (metric, title) in zip(grid, CNN_METRICS.items(), strict=True):
        row[0].set_ylabel(title)
        for axes, kind in zip(row, kinds, strict=True):
            for gan in gans:
                _points(axes, LAYERS, gan, [scores.cell(gan, plan.cnn_metric(metric, at), group=kind) for at in LAYERS])
            axes.set_title(kind)
    grid[0, 0].legend()
    yield Drawing(14, _pixels(figure), f"The CNN metrics at each layer. {means}")


def _points(axes: Any, labels: Sequence[str], gan: str, cells: Sequence[Cell]) -> None:
    places = np.arange(len(labels))
    reach = [(cell.interval[1] - cell.interval[0]) / 2 if cell.interval else 0 for cell in cells]
    shift = 0.24 * (GANS.index(gan) - 0.5)
    axes.errorbar(places + shift, [cell.value for cell in cells], reach, fmt="o", ms=4, color=COLOURS[gan], label=gan)
    axes.set_xticks(places, labels)
    axes.grid(True, axis="y", alpha=0.3)


def _grid(rows: int, columns: int, width: float, height: float) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width * columns, height * rows), dpi=110, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def _pixels(figure: Any) -> Image:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()
