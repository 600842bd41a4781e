"""Draw the pictures of gallery.md: `python docs/make_gallery.py`."""

from pathlib import Path

import numpy as np

from lacunar import masks, synth
from lacunar.core.images import write_image
from lacunar.core.pixels import Image
from lacunar.core.settings import updated
from lacunar.synth.contact_sheet import contact_sheet, thumbnail

FOLDER = Path(__file__).with_name("gallery")
SEED = 7
OWN_PENS = {
    "arabic": {"stroke": 6.5, "height": 46, "nib_angle": 60},
    "syriac": {"nib_angle": 60},
    "hebrew": {"nib_angle": 70, "word_space": 0.4},
    "cursive": {"stroke": 4, "slant": 28, "taper": 0.6, "hairline": 0.45, "unsteadiness": 1.5},
    "strokes": {"stroke": 4, "height": 30, "taper": 0.8},
}


def labelled(pictures: dict[str, Image], across: int) -> Image:
    names = list(pictures)
    rows = [names[start : start + across] for start in range(0, len(names), across)]
    return np.vstack([contact_sheet([[pictures[name] for name in row]], columns=row, cell=None) for row in rows])


def presets() -> None:
    for name in ("sgp", "sinai", "natural"):
        page = synth.palimpsest(SEED, settings=name)
        detail = page.image[:500, :1060]
        write_image(FOLDER / f"{name}.jpg", contact_sheet([[thumbnail(page.image, 1060)], [detail]], cell=None))
        if name == "sgp":
            parts = {part: getattr(page, part)[600:900, 400:700] for part in ("image", "truth", "mask", "ink")}
            write_image(FOLDER / "parts.jpg", labelled(parts, 4))
    patches = [synth.palimpsest_patch("wild", SEED, index, 200) for index in range(18)]
    rows = [[getattr(patch, part) for patch in patches[i : i + 6]] for i in (0, 6, 12) for part in ("image", "truth")]
    write_image(FOLDER / "wild.jpg", contact_sheet(rows))


def scripts() -> None:
    fresh = {"colour": (84, 58, 40), "scraping": 0, "fading": 0.08, "graininess": 0.08, "roughness": 0.3, "bleed": 0.2}
    fresh |= {"height": 34, "stroke": 6.5, "pitch": 60, "letter_space": 0.08, "stretch": 1, "columns": 1}
    pictures = {}
    for index, name in enumerate(synth.SCRIPTS):
        undertext = fresh | {"script": name} | OWN_PENS.get(name, {})
        settings = updated(synth.PRESETS["natural"], {"undertext": undertext})
        pictures[name] = synth.palimpsest(SEED, (1000, 600), settings, index=index).truth[180:420, 300:700]
    write_image(FOLDER / "scripts.jpg", labelled(pictures, 3))


def mask_kinds() -> None:
    ground = synth.palimpsest(SEED, (1000, 800), "natural").image[250:506, 300:660] // 4 * 3
    drawn = masks.suite(ground.shape[:2], SEED, kinds=list(masks.KINDS))
    pictures = {kind: np.where(mask[..., None], np.uint8(255), ground) for kind, mask in drawn.items()}
    write_image(FOLDER / "masks.jpg", labelled(pictures, 3))


if __name__ == "__main__":
    presets()
    scripts()
    mask_kinds()
