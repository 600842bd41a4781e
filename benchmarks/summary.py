"""The standard tables of a scoring run."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from ..core.errors import LacunarError
from ..core.settings import lookup
from . import statistics
from .cases import Case
from .tables import Cell, Column, Row, Table

if TYPE_CHECKING:
    from .scores import Scores

REGIONS = {"image": "Whole image", "hole": "Inside the hole"}
BAND_PERCENT = 10


class Section(NamedTuple):
    """Some of the images, and the `group` that they make up, if they do."""

    label: str
    cases: Sequence[Case]
    group: str | None = None


def by_group(scores: Scores) -> list[Section]:
    return [Section(group or "(no group)", cases, group) for group, cases in scores.groups.items()]


def by_coverage(scores: Scores) -> list[Section]:
    bands: dict[int, list[Case]] = {}
    for case in scores.cases:
        band = math.floor(round(scores.coverage[case.name] * 100 / BAND_PERCENT, 9)) * BAND_PERCENT
        bands.setdefault(min(band, 100 - BAND_PERCENT), []).append(case)
    return [Section(f"{low}–{low + BAND_PERCENT} %", bands[low]) for low in sorted(bands)]


SECTIONS: dict[str, Callable[[Scores], list[Section]]] = {
    "group": by_group,
    "coverage": by_coverage,
    "none": lambda scores: [],
}


def check_rows(by: str, *, masked: bool) -> None:
    if lookup(SECTIONS, by, "kind of row") is by_coverage and not masked:
        raise LacunarError("Rows by coverage need masks; pass --mask, or leave out --by coverage.")


def summary_tables(scores: Scores, by: str) -> list[Table]:
    check_rows(by, masked=bool(scores.coverage))
    sections = SECTIONS[by](scores)
    if by == "group" and len(sections) == 1:
        sections = []
    notes = [_statistics_note(scores), *_set_notes(scores), *_infinite_notes(scores), *scores.notes]
    tables = [_region_table(scores, region, by, sections, notes) for region in REGIONS]
    return [table for table in [*tables, paired_table(scores)] if table]


def measure_title(metric: str, region: str) -> str:
    return metric if region == "image" else f"{metric}, {region}"


def paired_table(scores: Scores) -> Table | None:
    """Each of the user's methods against every other method, over all images."""
    ordered = sorted(scores.methods, key=lambda method: method in scores.references)
    pairs = [pair for pair in combinations(ordered, 2) if pair[0] not in scores.references]
    measures = [(metric.name, region) for metric, region in scores.measures()]
    cells = [[_difference(scores, pair, *measure) for measure in measures] for pair in pairs]
    raw = [cell.p for row in cells for cell in row if cell.p is not None]
    if not raw:
        return None
    corrected = iter(statistics.holm(raw))
    rows = [
        Row(pair, [cell if cell.p is None else replace(cell, p=next(corrected)) for cell in row])
        for pair, row in zip(pairs, cells, strict=True)
    ]
    columns = [Column(measure_title(*measure), digits=scores.column(measure[0]).digits) for measure in measures]
    note = (
        f"Mean of A minus B over all images, [its 95 % interval], and p of a two-sided paired t test by source image. "
        f"Each p has Holm's correction for the {len(raw)} tests here; the intervals have none."
    )
    return Table("Paired tests", ("A", "B"), columns, rows, [note])


def _difference(scores: Scores, pair: tuple[str, str], metric: str, region: str) -> Cell:
    first, second = (scores.values(method, metric, region) for method in pair)
    gaps = [first.get(case.name, math.nan) - second.get(case.name, math.nan) for case in scores.cases]
    sources = [case.source for case in scores.cases]
    found = statistics.estimate(gaps, sources, seed=scores.seed)
    if not found.count:
        return Cell(count=0, absent="No image has a finite score for both methods.")
    remark = f"n = {found.count}" * (found.count < len(gaps))
    return Cell(found.mean, None, found.interval, found.count, statistics.paired_p(gaps, sources), remark=remark)


def _region_table(scores: Scores, region: str, by: str, sections: list[Section], notes: list[str]) -> Table | None:
    metrics = [metric.name for metric in scores.metrics if region in scores.regions(metric)]
    if not metrics:
        return None
    rows = []
    for section in [*sections, Section("all", scores.cases)]:
        for method in scores.methods:
            if section.group is None and len(section.cases) < len(scores.cases):
                cells = [scores.cell_over(section.cases, method, metric, region) for metric in metrics]
            else:
                cells = [scores.cell(method, metric, region, section.group) for metric in metrics]
            labels = (section.label, method) if sections else (method,)
            # A group may itself be called "all", so the closing section has no name.
            own = "" if section.cases is scores.cases else section.label
            rows.append(Row(labels, [Cell(len(section.cases)), *cells], own))
    labels = (by.capitalize(), "Method") if sections else ("Method",)
    return Table(REGIONS[region], labels, [Column("n", digits=0), *map(scores.column, metrics)], rows, notes)


def _statistics_note(scores: Scores) -> str:
    count, sources = len(scores.cases), len({case.source for case in scores.cases})
    if count == 1:
        note = "One image."
    elif sources == 1:
        note = f"Mean ± SD of {count} images. They have one source, so there are no intervals."
    else:
        few = statistics.FEWEST_SOURCES_TO_RESAMPLE
        method = f"studentised bootstrap, {statistics.RESAMPLES} resamples, seed {scores.seed}; Student's t"
        method = f"{method} in cells of under {few} sources" if sources >= few else "Student's t: too few to resample"
        note = (
            f"Mean ± SD [95 % interval of the mean] of {count} images from {sources} sources. Intervals are by source "
            f"({method})."
        )
    if scores.coverage:
        note += f" Holes cover {100 * sum(scores.coverage.values()) / len(scores.coverage):.2f} % on average."
    return note


def _set_notes(scores: Scores) -> list[str]:
    names = ", ".join(metric.name for metric in scores.metrics if metric.per_set)
    return (
        [f"{names}: one score for the whole set, with no interval or test; compare only at equal n."] if names else []
    )


def _infinite_notes(scores: Scores) -> list[str]:
    if all(math.isfinite(record.value) for record in scores.records):
        return []
    return ['"inf." counts infinite scores (output equal to truth). They are left out of a mean unless all are.']
