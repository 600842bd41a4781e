"""The result of a scoring run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..core.errors import LacunarError
from ..core.settings import lookup
from ..metrics.metric import Metric
from . import statistics
from .cases import Case
from .formats import render
from .records import Record, write_scores
from .summary import REGIONS, summary_tables
from .tables import Cell, Column, Table


@dataclass(frozen=True)
class Scores:
    """Every score of every method. `print(scores)` gives the tables.

    `references` are the methods that Lacunar added (the unrestored input, the classical fills). `coverage` is the
    hole's share of each image that has a mask, and `changed` each method's share of changed pixels outside the holes.
    """

    methods: Sequence[str]
    metrics: Sequence[Metric] = field(repr=False)
    cases: Sequence[Case] = field(repr=False)
    records: Sequence[Record] = field(repr=False)
    coverage: Mapping[str, float] = field(default_factory=dict, repr=False)
    changed: Mapping[str, float] = field(default_factory=dict)
    references: Sequence[str] = ()
    notes: Sequence[str] = ()
    inputs: Sequence[Path] = ()
    seed: int = 0

    def __str__(self) -> str:
        return self.render()

    def render(self, format: str = "text", by: str = "group") -> str:
        """The tables as text, markdown, latex, csv or json."""
        return render(self.tables(by), format)

    def tables(self, by: str = "group") -> list[Table]:
        """Whole-image scores, hole scores and paired tests, with rows by `group`, by `coverage` or by `none`."""
        return summary_tables(self, by)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the `--scores` file."""
        write_scores(Path(path), self.records, overwrite=overwrite, inputs=self.inputs)

    def values(self, method: str, metric: str, region: str = "image") -> dict[str, float]:
        """The score of each image that has one."""
        return {} if self._metric(metric).per_set else dict(self._values(method, metric, region))

    def mean(self, method: str, metric: str, region: str = "image", group: str | None = None) -> float:
        """The figure that the table prints."""
        cell = self.cell(method, metric, region, group)
        if cell.value is None:
            raise LacunarError(f"{method} has no {metric} for the region '{region}'. {cell.absent}")
        return cell.value

    def cell(self, method: str, metric: str, region: str = "image", group: str | None = None) -> Cell:
        """Mean, SD and interval over all images or over one group, ready for a table."""
        cases = self.cases if group is None else lookup(self.groups, group, "group")
        if not self._metric(metric).per_set:
            return self.cell_over(cases, method, metric, region)
        # In the records, no group stands for all images; so the images outside any group have no score of their own.
        key = "" if len(cases) == len(self.cases) else group or None
        if key is not None and key in (values := self._values(method, metric, region)):
            return Cell(values[key], count=len(cases))
        return Cell(count=0, absent="A score of a whole set needs a named group of two images or more.")

    def cell_over(self, cases: Sequence[Case], method: str, metric: str, region: str = "image") -> Cell:
        """Likewise over any of `self.cases`."""
        if self._metric(metric).per_set:
            return Cell(count=0, absent="A score of a whole set is made only for all images and for each group.")
        values = self._values(method, metric, region)
        scored = [case for case in cases if case.name in values]
        if not scored:
            return Cell(count=0, absent="No image has this score: the holes are empty, or hide nothing that it judges.")
        found = statistics.estimate([values[c.name] for c in scored], [c.source for c in scored], seed=self.seed)
        remark = f"n = {found.count}" * (0 < found.count < len(cases))
        if found.infinite:
            remark = f"{remark}, {found.infinite} inf." if found.count else f"{found.infinite} inf."
        return Cell(found.mean, found.sd, found.interval, found.count, remark=remark)

    def column(self, metric: str) -> Column:
        """The heading, direction, precision and settings of a metric."""
        found = self._metric(metric)
        return Column(found.name, found.higher_is_better, found.decimals, found.settings)

    def regions(self, metric: Metric) -> list[str]:
        return [region for region in metric.regions if region == "image" or self.coverage]

    def measures(self) -> list[tuple[Metric, str]]:
        """Each metric and region that is scored image by image."""
        per_image = [metric for metric in self.metrics if not metric.per_set]
        return [(metric, region) for region in REGIONS for metric in per_image if region in self.regions(metric)]

    @cached_property
    def groups(self) -> dict[str, list[Case]]:
        groups: dict[str, list[Case]] = {}
        for case in self.cases:
            groups.setdefault(case.group, []).append(case)
        return groups

    def _metric(self, name: str) -> Metric:
        return lookup({metric.name: metric for metric in self.metrics}, name, "scored metric")

    def _values(self, method: str, metric: str, region: str) -> dict[str, float]:
        """By image, or by group for a score of a whole set."""
        lookup(REGIONS, region, "region")
        return lookup(self._index, method, "method").get((self._metric(metric).name, region), {})

    @cached_property
    def _index(self) -> dict[str, dict[tuple[str, str], dict[str, float]]]:
        index: dict[str, dict[tuple[str, str], dict[str, float]]] = {method: {} for method in self.methods}
        for record in self.records:
            own = index[record.method].setdefault((record.metric, record.region), {})
            own[record.image or record.group] = record.value
        return index
