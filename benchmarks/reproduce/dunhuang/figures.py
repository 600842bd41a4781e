"""Figures 4 to 12. They show the first test pictures by name, so that none is chosen for its result."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from .... import models
from ....core.dataset import Dataset, Row
from ....core.images import read_image
from ....core.mask_files import read_mask
from ....core.pixels import Image, as_rgb, to_float
from ....synth.contact_sheet import contact_sheet
from ...cases import Case
from ..run import Drawing, Options
from ..steps import Method
from .plans import COLOUR_GAN, GANS
from .plots import difference_contours

CASES = 4
CELL = 400


def mural_figures(dataset: Dataset, gan: Method, restored: Mapping[str, Path], options: Options) -> Iterator[Drawing]:
    test = dataset.split("test")
    kinds = list(dict.fromkeys(row.group for row in test))
    cases = _first_cases(test, kinds[0])
    widest = [max(rows, key=lambda row: row.coverage) for rows in cases.values()]

    def part(row: Row, name: str) -> Image:
        return read_image(restored[name] / f"{row.name}.png" if name in restored else dataset.path(row, name))

    def sheet(rows: Sequence[Row], names: Sequence[str]) -> Image:
        pictures = [[part(row, name) for name in names] for row in rows]
        return contact_sheet(pictures, columns=names, labels=[row.name[-20:] for row in rows], cell=CELL)

    number = widest[0].name.rpartition("_")[2]
    suite = [row for row in test if row.source == widest[0].source and row.name.endswith(f"_{number}")]
    masks = [[part(row, name) for row in suite] for name in ("mask", "image")]
    headings = [f"{row.group}, {row.coverage:.0%}" for row in suite]
    yield Drawing(4, contact_sheet(masks, columns=headings, cell=CELL), "A random walk and the masks made from it.")
    if gan.weights:
        caption = f"The two stages of {COLOUR_GAN} on validation crops."
        yield Drawing(5, _stages(dataset, _first_cases(dataset.split("val"), kinds[0]), gan, options), caption)
    truths = contact_sheet([[part(row, "truth") for row in widest]], columns=[name[-20:] for name in cases], cell=CELL)
    yield Drawing(6, truths, "The test pictures of the next figures: the first by name.")
    if gan.weights:
        for index, (name, rows) in enumerate(cases.items()):
            caption = f"{name} under each of its {kinds[0]} masks, and after {COLOUR_GAN}."
            yield Drawing(7 + index, sheet(rows, ["truth", "image", COLOUR_GAN]), caption)
    compared = [name for name in (*GANS, "biharmonic", "mural") if name in restored]
    yield Drawing(11, sheet(widest, ["truth", "image", *compared]), "The methods side by side, on the larger holes.")
    if all(name in restored for name in GANS):
        outputs = ({name: restored[name] / f"{row.name}.png" for name in GANS} for row in widest)
        yield difference_contours(
            [Case(r.name, r.group, r.source, dataset.path(r, "truth"), o) for r, o in zip(widest, outputs, strict=True)]
        )


def _first_cases(rows: Sequence[Row], kind: str) -> dict[str, list[Row]]:
    sources = sorted({row.source for row in rows})[:CASES]
    return {source: [row for row in rows if (row.source, row.group) == (source, kind)] for source in sources}


def _stages(dataset: Dataset, cases: Mapping[str, Sequence[Row]], gan: Method, options: Options) -> Image:
    import torch

    from ....models.edge.restorer import EdgeGuided

    restorer = models.load(gan.model, gan.weights, device=options.device, seed=options.seed)
    assert isinstance(restorer, EdgeGuided)
    pictures = []
    for row, *_ in cases.values():
        truth, image = (read_image(dataset.path(row, name)) for name in ("truth", "image"))
        mask = read_mask(dataset.path(row, "mask"))
        edges = restorer.pipeline.guides.edges(torch.from_numpy(as_rgb(to_float(truth))).permute(2, 0, 1))[0].numpy()
        # Outside the hole the edges are known; inside it they are the generator's, drawn in blue.
        drawn = np.where(
            mask[..., None], 1 - restorer.edges(image, mask)[..., None] * (1, 0.7, 0), 1 - edges[..., None]
        )
        pictures.append([truth, 1 - edges, image, drawn.astype(np.float32), restorer(image, mask)])
    return contact_sheet(
        pictures, columns=["truth", "its edges", "image", "edges, drawn in blue", "colours"], cell=CELL
    )
