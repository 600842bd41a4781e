"""The learning figures of networks.md.

    python docs/measure_networks.py DATASET CURVES.png RUN...

Scores each run's weights and two classical fills in the holes of the data set's test pictures, cut to their central
512 px (murals: 256 px), and draws the runs' validation curves.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from matplotlib.figure import Figure
from skimage.color import rgb2lab

from lacunar import metrics, models
from lacunar.core.images import read_image
from lacunar.core.mask_files import read_mask
from lacunar.core.samples import open_samples
from lacunar.models.edge.balance import bin_of
from lacunar.models.weight_files import read_weights

RARE = 0.02  # a pixel is rare if its bin of a* or of b* holds less than this share of the training pixels


def scores(dataset: Path, runs: list[Path]) -> pd.DataFrame:
    methods, histogram = {name: models.load(name) for name in ("telea", "biharmonic")}, None
    for run in runs:
        weights = read_weights(run / "weights.safetensors", *models.MODELS)
        methods[run.name] = models.load(weights.model, weights.path)
        histogram = weights.tensors.get("balance.histogram", histogram)
    found, rows = open_samples(dataset), []
    side = 256 if found.kind == "murals" else 512
    for sample in found.samples:
        assert sample.truth and sample.mask
        truth, mask = read_image(sample.truth), read_mask(sample.mask)
        centre = tuple(slice(max(length - side, 0) // 2, (length + side) // 2) for length in mask.shape)
        truth, mask = truth[centre], mask[centre]
        if not 0 < mask.mean() < 1:
            continue
        chroma = rgb2lab(truth[mask])[:, 1:]
        for name, method in methods.items():
            output = method(truth, mask)
            row = {"method": name, "source": sample.source, "group": sample.group}
            row |= {
                "PSNR": metrics.psnr(truth, output, mask=mask),
                "CIEDE2000": metrics.ciede2000(truth, output, mask=mask),
            }
            if histogram is not None:
                rare = (histogram.T.gather(0, bin_of(torch.from_numpy(chroma))) < RARE).any(1).numpy()
                errors = np.linalg.norm(rgb2lab(output[mask])[:, 1:] - chroma, axis=1)
                for kind, chosen in (("rare", rare), ("common", ~rare)):
                    row |= {f"{kind} error": errors[chosen].sum(), f"{kind} pixels": chosen.sum()}
            rows.append(row)
    return pd.DataFrame(rows)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    methods = rows.groupby("method", sort=False)
    table = methods[["PSNR", "CIEDE2000"]].mean()
    by_source = rows.pivot_table("PSNR", "source", "method")
    for baseline in ("telea", "biharmonic"):
        table[f"sources above {baseline}, of {len(by_source)}"] = by_source.gt(by_source[baseline], axis=0).sum()
    for kind in ("rare", "common") if "rare error" in rows else ():
        table[f"chroma error, {kind}"] = methods[f"{kind} error"].sum() / methods[f"{kind} pixels"].sum()
        table[f"{kind} pixels"] = methods[f"{kind} pixels"].sum()
    return table.join(rows.pivot_table("PSNR", "method", "group")) if rows["group"].nunique() > 1 else table


def draw_curves(path: Path, runs: list[Path]) -> None:
    figure = Figure(figsize=(2.9 * max(len(runs), 1.6), 2.6), layout="constrained")
    for axes, run in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        history = pd.read_csv(run / "history.csv")
        axes.plot(history["step"], history["validation hole PSNR"], ".-")
        axes.set(title=run.name, xlabel="step")
    figure.supylabel("validation hole PSNR, dB", fontsize="medium")
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    dataset, curves, *runs = map(Path, sys.argv[1:])
    draw_curves(curves, runs)
    print(summary(scores(dataset, runs)).round(3).to_string())
