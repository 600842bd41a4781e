"""Which files are scored against which."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import LacunarError
from ..core.pairing import Pairing, pair_by_name
from ..core.samples import Sample, SampleSet, open_samples
from .cases import Case

Location = str | os.PathLike[str]
Outputs = Location | Sequence[Location] | Mapping[str, Location]
UNRESTORED = "unrestored"


@dataclass
class Lineup:
    """The cases, with all that is wrong with them so far: `problems` are reported together with the files' own."""

    cases: list[Case] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    hole_inferred: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    """Add a failure to the list and go on."""
    try:
        yield
    except LacunarError as error:
        first, *listed = str(error).split("\n- ")
        problems += listed or [first]


def line_up(
    truth: Path,
    outputs: Outputs,
    *,
    mask: Path | None,
    hole: str | None,
    fills: Sequence[str],
    allow_missing: bool,
    output_names: str | None,
) -> Lineup:
    lineup = Lineup()
    found = _open_truth(truth, mask, hole, lineup.problems)
    folders = name_methods(outputs)
    names = [sample.name for sample in found.samples]
    pairings: dict[str, Pairing] = {}
    for method, folder in folders.items():
        with noting(lineup.problems):
            pairings[method] = _pair(names, folder, output_names)
    common = [sample for sample in found.samples if all(sample.name in p.files for p in pairings.values())]
    for method, pairing in pairings.items():
        if pairing.extra:
            lineup.notes.append(f"{method}: {pairing.extra} extra file(s) without a truth were ignored.")
        if pairing.missing and not allow_missing:
            lineup.problems.append(
                f"{folders[method]} has no output for {_some(pairing.missing)}; add what is missing, "
                "or pass --allow-missing to score the images that every method has."
            )
    if allow_missing and not common:
        lineup.problems.append("No image has an output from every method; score the methods one at a time.")
    if len(common) < len(names):
        lacking = "; ".join(f"{method} lacks {_some(p.missing)}" for method, p in pairings.items() if p.missing)
        lineup.notes.append(f"Only the {len(common)} of {len(names)} images common to all methods count: {lacking}.")

    has_damaged = all(sample.image and sample.image != sample.truth for sample in found.samples)
    added = [UNRESTORED] * has_damaged + list(fills)
    references = {f"{name} (built in)" if name in folders else name: name for name in added}
    if not folders and not fills:
        lineup.problems.append("There is nothing to score; name a folder of outputs, or pass --baselines.")
    if fills and mask is None and not found.samples[0].mask:
        lineup.problems.append("--baselines needs the holes to fill; pass --mask.")
    for sample in common if allow_missing else found.samples:
        damaged = sample.image if has_damaged else None
        made = {label: damaged if damaged and name == UNRESTORED else name for label, name in references.items()}
        given = {method: p.files[sample.name] for method, p in pairings.items() if sample.name in p.files}
        lineup.cases.append(_case(sample, made | given, damaged, found))
    lineup.references, lineup.methods = list(references), [*references, *folders]
    lineup.inputs, lineup.hole_inferred = [*found.inputs, *folders.values()], found.hole_inferred
    return lineup


def name_methods(outputs: Outputs) -> dict[str, Path]:
    """Each output is named after its folder, or the shortest path that tells it from the others."""
    if isinstance(outputs, Mapping):
        return {name: Path(path).absolute() for name, path in outputs.items()}
    given = [outputs] if isinstance(outputs, str | os.PathLike) else outputs
    # Links are not followed, since users name a method by its link.
    paths = [Path(os.path.normpath(Path(path).absolute())) for path in given]
    names = {}
    for path in paths:
        if paths.count(path) > 1:
            raise LacunarError(f"{path} is given twice; name each output once.")
        taken = {name for other in paths if other != path for name in _names_of(other)}
        names[next(name for name in _names_of(path) if name not in taken)] = path
    return {name: Path(path).absolute() for name, path in zip(names, given, strict=True)}


def _names_of(path: Path) -> list[str]:
    short = path.with_suffix("") if path.is_file() else path
    tails = ["/".join(form.parts[-n:]) for form in (short, path) for n in range(1, len(form.parts))]
    return [*tails, path.as_posix()]


def _open_truth(truth: Path, mask: Path | None, hole: str | None, problems: list[str]) -> SampleSet:
    if mask is not None:
        with noting(problems):
            return open_samples(truth, mask=mask, hole=hole)
        # The masks are at fault, unless this fails too; either way the other files can still be checked.
        return open_samples(truth)
    found = open_samples(truth, hole=hole)
    if hole is not None and not found.samples[0].mask:
        problems.append("--hole names the hole's colour in the masks, but there are none; pass --mask.")
    return found


def _case(sample: Sample, outputs: dict[str, Path | str], damaged: Path | None, found: SampleSet) -> Case:
    if sample.truth is None:
        raise LacunarError(f"{found.inputs[0]} has no truth for {sample.name}; get the release that has the truths.")
    labels = sample.mask, found.hole, sample.ink, sample.letters
    name, group = _printable(sample.name), _printable(sample.group)
    return Case(name, group, sample.source, sample.truth, outputs, damaged, *labels)


def _printable(name: str) -> str:
    """Old archives unpack to names that are not UTF-8, and no table could hold their raw bytes."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _pair(names: Sequence[str], output: Path, pattern: str | None) -> Pairing:
    if not output.exists():
        raise LacunarError(f"{output} does not exist.")
    if output.is_file():
        if len(names) > 1:
            raise LacunarError(f"{output} is one file, but there are {len(names)} truths; name a folder of outputs.")
        return Pairing({names[0]: output}, [], 0)
    pairing = pair_by_name(names, output, pattern=pattern)
    if not pairing.files:
        raise LacunarError(
            f"No image in {output} is named after a truth ({_some(names, 3)}); name the folder that holds the "
            "outputs, or give their pattern, as in --output-names '{name}_out'."
        )
    return pairing


def _some(names: Sequence[str], most: int = 20) -> str:
    return _printable(", ".join(names[:most])) + f" and {len(names) - most} more" * (len(names) > most)
