"""What a run has scored, and why the rest is absent."""

from dataclasses import dataclass, field, replace

from ...metrics.table import parse_metric
from ..scores import Scores
from ..tables import Cell, Column


@dataclass
class Results:
    scores: dict[str, Scores] = field(default_factory=dict)  # by the name of their step
    absent: dict[str, str] = field(default_factory=dict)  # what a method or a metric needs

    def cell(
        self, method: str, metric: str, *, group: str | None = None, image: str | None = None, published: str = ""
    ) -> Cell:
        """The score of one image, or the mean of a group or of all."""
        reasons = [self.absent[name] for name in (metric, method) if name in self.absent]
        if reasons:
            return Cell(absent=" ".join(reasons), published=published)
        scores = next(
            scores
            for scores in self.scores.values()
            if method in scores.methods and any(scored.name == metric for scored in scores.metrics)
        )
        if image is not None:
            return Cell(scores.values(method, metric)[image], published=published)
        return replace(scores.cell(method, metric, group=group), published=published)


def column(metric: str, title: str, *, with_settings: bool = True) -> Column:
    found = parse_metric(metric)
    return Column(title, found.higher_is_better, found.decimals, found.settings if with_settings else "")


def scoring_notes(scores: Scores) -> list[str]:
    """How the intervals were made, and what the scorer noticed."""
    return list(scores.tables("none")[0].notes)
