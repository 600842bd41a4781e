"""The figures of the model cards. Gains are in PSNR inside the holes, over `biharmonic`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ... import masks, metrics, models, synth
from ...core.images import find_images, read_image
from ...core.mask_files import read_mask
from ...core.pixels import Image, Mask, as_rgb, to_float
from ...core.seeds import generator
from .handwriting import FINDER_TUNING_PAGES, crossed_pages, overlaid, thickened

Figures = dict[str, float]
Finder = Callable[[Image], Mask]
TUNING_CROPS = 30
CLEAR_BY = 3  # px between the two inks, for the lower to count as clear


def _means(rows: Iterable[Figures]) -> Figures:
    columns = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            columns[name].append(value)
    return {name: float(np.mean(values)) for name, values in columns.items()}


def _gain(truth: Image, mask: Mask, restored: models.Restoration, smooth: Image) -> Figures:
    baseline = metrics.psnr(truth, smooth, mask=mask)
    figures = {"biharmonic, dB": baseline, "gain, dB": metrics.psnr(truth, restored.image, mask=mask) - baseline}
    if restored.uncertainty is not None:
        error = np.abs(to_float(as_rgb(restored.image)[mask]) - to_float(as_rgb(truth)[mask])).mean(1)
        error = error[np.argsort(restored.uncertainty[mask])]
        figures["error, unsure tenth / sure half"] = error[-len(error) // 10 :].mean() / error[: len(error) // 2].mean()
    return figures


def _restored_gain(restorer: models.Restorer, truth: Image, mask: Mask) -> Figures:
    return _gain(truth, mask, restorer.restore(truth, mask), models.load("biharmonic")(truth, mask))


def on_synthetic_pages(restorer: models.Restorer, finder: Finder | None, pages: Iterable[synth.Page]) -> Figures:
    def one(page: synth.Page) -> Figures:
        restored, smooth = restorer.restore(page.image, page.mask), models.load("biharmonic")(page.image, page.mask)
        outputs = {"biharmonic": smooth, "restorer": restored.image}
        if finder:
            outputs["restorer with found mask"] = restorer(page.image, finder(page.image))
        figures = _gain(page.truth, page.mask, restored, smooth)
        for name, output in outputs.items():
            text = metrics.text_scores(page.truth, output, mask=page.mask, ink=page.ink, letters=page.letters)
            scores = {f"ink-f1, {name}": text.ink_f1, f"letter-error, {name}": text.letter_error}
            figures |= {label: value for label, value in scores.items() if value is not None}
        return figures

    return _means(map(one, pages))


def on_handwriting(restorer: models.Restorer, folder: Path, final: bool) -> Figures:
    pairs = crossed_pages(folder, final)
    return _means(_restored_gain(restorer, page.image, thickened(other.ink, 2)) for page, other in pairs)


def finding_real_ink(finder: Finder, folder: Path, final: bool, matched: bool) -> Figures:
    rows = []
    for upper, lower in crossed_pages(folder, final, FINDER_TUNING_PAGES):
        found = finder(overlaid(upper, lower, matched))
        rows.append(
            {
                "upper ink covered": found[upper.ink].mean(),
                "clear lower ink covered": found[lower.ink & ~thickened(upper.ink, CLEAR_BY)].mean(),
                "lower ink outside the upper covered": found[lower.ink & ~upper.ink].mean(),
            }
        )
    return _means(rows)


def on_murals(restorer: models.Restorer, folder: Path, final: bool) -> Figures:
    paths, rows = find_images(folder / "truth"), []
    for path in paths[TUNING_CROPS:] if final else paths[:TUNING_CROPS]:
        truth = read_image(path)
        suite = masks.suite((truth.shape[0], truth.shape[1]), generator(0, "mural card", path.stem))
        for kind, mask in suite.items():
            rows.append({f"{kind}: {name}": value for name, value in _restored_gain(restorer, truth, mask).items()})
        mask = read_mask(folder / "mask" / path.name)
        outputs = {"restorer": restorer(truth, mask), "third party": read_image(folder / "third-party" / path.name)}
        outputs["biharmonic"] = models.load("biharmonic")(truth, mask)
        rows.append({f"their masks: {name}, dB": metrics.psnr(truth, out, mask=mask) for name, out in outputs.items()})
    return _means(rows)
