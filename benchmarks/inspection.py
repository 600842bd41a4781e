"""Faults that would give a wrong score, found before the long work."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ..core.dataset import read_letters
from ..core.errors import LacunarError
from ..core.images import Header, inspect_files, read_image
from ..core.mask_files import read_mask
from ..core.parallel import Workers, run_all
from ..core.profiles import is_srgb, same_profile
from ..metrics.metric import Metric
from .cases import Case
from .lineup import Lineup, noting
from .orientation import may_be_turned, turn_problems


def inspect(lineup: Lineup, metrics: Sequence[Metric], workers: Workers) -> None:
    """Add to the lineup's problems and notes."""
    cases, problems = lineup.cases, lineup.problems
    headers, bad_pictures = inspect_files(path for case in cases for path in case.pictures)
    mask_headers, bad_masks = inspect_files((path for case in cases for path in case.masks), read_mask)
    problems += bad_pictures + bad_masks
    for path in [path for path, header in headers.items() if header.icc]:
        try:
            is_srgb(headers[path].icc)
        except LacunarError as error:
            problems.append(f"{path}: {error}")
            del headers[path]
    headers |= mask_headers
    readable = [case for case in cases if case.truth in headers]
    for case in readable:
        problems += _mismatches(case, headers, metrics)
    turned = [case for case in readable if may_be_turned(case, headers)]
    for found in run_all(turn_problems, turned, workers, "Checking rotations"):
        problems += found
    if any("letters" in metric.needs for metric in metrics):
        for path in filter(None, (case.letters for case in cases)):
            with noting(problems):
                read_letters(path)
    if not problems:
        problems += _unmet_needs(cases, metrics)
        lineup.notes += _profile_notes(lineup, headers)


def unreadable_files(cases: Sequence[Case], workers: Workers) -> list[str]:
    """Decode every file, for the damage that no header shows."""
    return [problem for found in run_all(_decoding_problems, cases, workers, "Checking files") for problem in found]


def _decoding_problems(case: Case) -> list[str]:
    problems: list[str] = []
    for read in [*(partial(read_image, p) for p in case.pictures), *(partial(read_mask, p) for p in case.masks)]:
        with noting(problems):
            read()
    return problems


def _mismatches(case: Case, headers: Mapping[Path, Header], metrics: Sequence[Metric]) -> Iterator[str]:
    truth = headers[case.truth]
    for metric in metrics:
        if min(truth.shape) < metric.min_side:
            yield (
                f"{case.truth} is {truth.size_text}, and {metric.name} needs {metric.min_side} pixels a side; "
                "choose other --metrics."
            )
    for path in [*case.pictures, *case.masks]:
        if (header := headers.get(path)) is None:
            continue
        if header.shape != truth.shape:
            sideways = header.shape == truth.shape[::-1] and max(header.orientation, truth.orientation) > 4
            remedy = "its maker ignored the EXIF rotation, so turn it upright" if sideways else "make it at that size"
            yield f"{path} is {header.size_text}, but its truth {case.truth} is {truth.size_text}; {remedy}."
        if path not in case.masks and header.icc and not same_profile(header.icc, truth.icc):
            yield (
                f"{path} and its truth {case.truth} have different ICC profiles"
                f"{'' if truth.icc else ' (the truth has none, so is sRGB)'}; convert it to the truth's profile."
            )


def _unmet_needs(cases: Sequence[Case], metrics: Sequence[Metric]) -> Iterator[str]:
    for metric in metrics:
        if "letters" in metric.needs and not cases[0].letters:
            yield f"{metric.name} needs the letters of a data set made by `lacunar synth palimpsest`; leave it out."
        elif "mask" in metric.needs and not cases[0].mask:
            yield f"{metric.name} is scored inside the holes; pass --mask."
        if metric.per_set and len(cases) < 2:
            yield f"{metric.name} scores a set of two images or more; for one page use {metric.name}:page."


def _profile_notes(lineup: Lineup, headers: Mapping[Path, Header]) -> Iterator[str]:
    tagged = [case for case in lineup.cases if not is_srgb(headers[case.truth].icc)]
    if tagged:
        yield (
            f"{len(tagged)} truth(s) have an ICC profile other than sRGB. Colour differences go through the profile; "
            "other scores use the stored values."
        )
    for method in lineup.methods:
        files = (case.outputs[method] for case in tagged)
        if untagged := sum(isinstance(path, Path) and not headers[path].icc for path in files):
            yield f"{method}: {untagged} untagged output(s) were read in the truth's ICC profile."
