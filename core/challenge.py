"""The ICCV 2019 Dunhuang challenge set, in the two layouts in which it circulates. Its holes are black."""

from dataclasses import dataclass
from pathlib import Path

# Folders of the truths, masks and damaged images; `{0}` is the part.
_LAYOUTS = (("{0}/{0}_GT", "{0}/{0}_mask", "{0}/{0}_masked"), ("{0}_gt", "{0}", "{0}"))
PARTS = ("train", "test")


@dataclass(frozen=True)
class ChallengeImage:
    name: str
    truth: Path | None  # the test part was first released without truths
    mask: Path
    image: Path | None


def challenge_images(root: Path, part: str) -> list[ChallengeImage]:
    """Empty if the folder is not the challenge set or lacks this part."""
    for layout in _LAYOUTS:
        truths, masks, images = (root / folder.format(part) for folder in layout)
        found = []
        for mask in sorted(masks.glob("[0-9]*_mask.jpg")):
            name = mask.stem.removesuffix("_mask")
            truth, image = truths / f"{name}.jpg", images / f"{name}_masked.jpg"
            found.append(
                ChallengeImage(name, truth if truth.exists() else None, mask, image if image.exists() else None)
            )
        if found:
            return found
    return []


def is_challenge(root: Path) -> bool:
    return any(challenge_images(root, part) for part in PARTS)
