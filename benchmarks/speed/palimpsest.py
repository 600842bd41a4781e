"""A palimpsest page with its files, and a training patch, beside Pillow's type aged by Augraphy."""

import importlib
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Canvas
from PIL import ImageDraw, ImageFont

from ... import synth
from ...core.dataset import write_sample
from ...core.pixels import Image, Mask
from ...synth.scripts.table import FONT_FOLDER, FONTS
from ...synth.settings import Writing
from .timing import Ratio, processor_seconds

PAGES, PATCHES = 3, 50
PATCH_LIMIT = 0.04
# A process of its own, whose high-water mark owes nothing to the peer.
PEAK_MEMORY = """
import re, sys
from pathlib import Path
from lacunar import synth
from lacunar.core.parallel import Workers
synth.write_palimpsests(sys.argv[1], 3, workers=Workers(1))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def run() -> Iterator[Ratio]:
    for size, target in (((2800, 2100), 5), ((900, 700), 2)):
        ours = processor_seconds(partial(_our_pages, size), 2) / PAGES
        _peer_pair((256, 256), 0)  # It compiles on first use, as we do.
        theirs = processor_seconds(partial(_peer_pages, size), 1) / PAGES
        remark = f"{_peak_megabytes():.0f} MB a worker" if target == 5 else ""
        yield Ratio(f"palimpsest page with its files, {size[0]} x {size[1]}", "Augraphy", ours, theirs, target, remark)
    theirs = processor_seconds(lambda: [_peer_pair((512, 512), seed) for seed in range(5)], 1) / 5
    for preset in ("sgp", "wild"):
        ours = processor_seconds(partial(_our_patches, preset), 2) / PATCHES
        remark = f"{1000 * ours:.0f} ms, against a limit of {1000 * PATCH_LIMIT:.0f}"
        yield Ratio(f"{preset} training patch, 512 px", "Augraphy", ours, theirs, 2, remark)


def _our_pages(size: tuple[int, int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for index in range(PAGES):
            page = synth.palimpsest(size=size, index=index)
            parts = {part: getattr(page, part) for part in ("image", "mask", "truth", "ink", "letters")}
            write_sample(Path(folder), "test", str(index), **parts)


def _our_patches(preset: str) -> None:
    for index in range(PATCHES):
        synth.palimpsest_patch(preset, index=index)


def _peak_megabytes() -> float:
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([sys.executable, "-c", PEAK_MEMORY, folder], capture_output=True, check=True)
    return int(result.stdout) * 1024 / 1e6


def _peer_pages(size: tuple[int, int]) -> None:
    """Written by our encoder, and with no ink or letters to write."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(PAGES):
            image, truth, mask = _peer_pair(size, seed)
            write_sample(Path(folder), "test", str(seed), image=image, mask=mask, truth=truth)


def _peer_pair(size: tuple[int, int], seed: int) -> tuple[Image, Image, Mask]:
    """One of Augraphy's effects for each of ours that it has."""
    augraphy = importlib.import_module("augraphy")
    settings = synth.PRESETS["sgp"]
    leaf = augraphy.AugraphyPipeline(
        ink_phase=[augraphy.InkBleed(), augraphy.InkMottling(), augraphy.LowInkRandomLines()],
        paper_phase=[augraphy.ColorPaper(), augraphy.NoiseTexturize(), augraphy.BrightnessTexturize()],
        post_phase=[augraphy.Stains(), augraphy.BleedThrough(), augraphy.SubtleNoise()],
        random_seed=seed,
    )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # It keeps a cache in the working folder.
        truth = leaf(_typeset(size, settings.undertext, seed))
        upper = augraphy.InkMottling()(
            augraphy.InkBleed()(np.rot90(_typeset((size[1], size[0]), settings.overtext, seed)).copy())
        )
    mask = upper.min(axis=2) < 200
    return np.where(mask[..., None], cv2.multiply(truth, upper, scale=1 / 255), truth), truth, mask


def _typeset(size: tuple[int, int], writing: Writing, seed: int) -> Image:
    file, alphabet = FONTS[writing.script]
    page, chance = Canvas.new("RGB", size, "white"), random.Random(seed)
    font, pen = ImageFont.truetype(FONT_FOLDER / file, 1.4 * writing.height), ImageDraw.Draw(page)
    left, top = (int(side * writing.margin) for side in size)
    for y in range(top, size[1] - top, int(writing.pitch)):
        pen.text((left, y), "".join(chance.choices(alphabet, k=(size[0] - 2 * left) // 48)), writing.colour, font)
    return np.array(page)
