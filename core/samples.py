"""What a command's INPUT or TRUTH names: a data set, the challenge set, a folder or a file."""

from dataclasses import dataclass, replace
from pathlib import Path

from .challenge import challenge_images, is_challenge
from .dataset import SPLITS, is_dataset, open_dataset, refuse_unfinished
from .errors import LacunarError, raise_if_any
from .mask_files import Hole, settle_hole
from .pairing import name_images, pair_by_name


@dataclass(frozen=True)
class Sample:
    """Absolute paths. A loose picture is both `truth` and `image`; the command decides which it is."""

    name: str
    group: str
    source: str
    truth: Path | None
    image: Path | None
    mask: Path | None = None
    ink: Path | None = None
    letters: Path | None = None


@dataclass(frozen=True)
class SampleSet:
    samples: tuple[Sample, ...]
    kind: str  # palimpsest, murals, challenge, folder or file
    inputs: tuple[Path, ...]  # the folders and files read, which no output may overlap
    hole: Hole = "white"
    hole_inferred: bool = False  # from coverage alone


def open_samples(
    path: Path | str, *, mask: Path | str | None = None, hole: str | None = None, split: str = "test"
) -> SampleSet:
    """`mask` is a folder, paired by name, or one file for all; it replaces a data set's own masks."""
    path = _existing(path)
    if path.name in SPLITS and is_dataset(path.parent):
        path, split = path.parent, path.name
    if is_dataset(path):
        found = _dataset_samples(path, split)
    elif is_challenge(path):
        found = _challenge_samples(path, split)
    else:
        files = name_images(path) if path.is_dir() else {path.stem: path}
        samples = tuple(Sample(name, name.rpartition("/")[0], name, file, file) for name, file in files.items())
        found = SampleSet(samples, "folder" if path.is_dir() else "file", (path,))
    if mask is not None:
        found = _with_masks(found, _existing(mask))
    masks = [sample.mask for sample in found.samples if sample.mask]
    if masks and (mask is not None or hole is not None):
        colour, inferred = settle_hole(masks, hole)
        if mask is None and colour != found.hole:
            raise LacunarError(f"The holes in {path} are {found.hole}; leave out --hole.")
        found = replace(found, hole=colour, hole_inferred=inferred)
    return found


def _existing(path: Path | str) -> Path:
    if not Path(path).exists():
        raise LacunarError(f"{path} does not exist.")
    refuse_unfinished(Path(path))
    return Path(path).absolute()


def _dataset_samples(root: Path, split: str) -> SampleSet:
    dataset = open_dataset(root)
    rows = dataset.split(split)
    if not rows:
        raise LacunarError(
            f"{root} has no {split} split; name one that it has, such as {root / dataset.rows[0].split}."
        )
    parts = ("truth", "image", "mask", *(("ink", "letters") if dataset.kind == "palimpsest" else ()))
    samples = tuple(Sample(row.name, row.group, row.source, *(dataset.path(row, p) for p in parts)) for row in rows)
    return SampleSet(samples, dataset.kind, (root / "dataset.json", *(root / name for name in SPLITS)))


def _challenge_samples(root: Path, part: str) -> SampleSet:
    images = challenge_images(root, part)
    if not images:
        raise LacunarError(f"{root} is the Dunhuang challenge set without its {part} part; name the folders instead.")
    samples = tuple(Sample(item.name, "", item.name, item.truth, item.image, item.mask) for item in images)
    return SampleSet(samples, "challenge", (root,), hole="black")


def _with_masks(found: SampleSet, mask: Path) -> SampleSet:
    names = [sample.name for sample in found.samples]
    files = dict.fromkeys(names, mask)
    if mask.is_dir():
        pairing = pair_by_name(names, mask, usual_suffix="_mask")
        raise_if_any([f"{mask} has no mask for {name}; add one of that name." for name in pairing.missing])
        files = pairing.files
    samples = tuple(replace(sample, mask=files[sample.name]) for sample in found.samples)
    return replace(found, samples=samples, inputs=(*found.inputs, mask))
