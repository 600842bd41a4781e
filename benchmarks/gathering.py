"""From each case's result to the scores of the run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from ..metrics.metric import Metric
from .lineup import Lineup
from .measuring import Result, feature_rows
from .records import Record
from .scores import Scores


def gather(lineup: Lineup, metrics: Sequence[Metric], results: Sequence[Result], seed: int) -> Scores:
    coverage, changed = {}, {}
    if lineup.cases[0].mask:
        coverage = {result["name"]: result["hole_pixels"] / result["pixels"] for result in results}
        if outside := sum(result["pixels"] - result["hole_pixels"] for result in results):
            for method in lineup.methods:
                changed[method] = sum(result["methods"][method]["changed_outside"] for result in results) / outside
    return Scores(
        methods=lineup.methods,
        metrics=metrics,
        cases=lineup.cases,
        records=[*_image_records(lineup, metrics, results), *_set_records(lineup, metrics, results)],
        coverage=coverage,
        changed=changed,
        references=lineup.references,
        notes=[*_changed_notes(changed), *_fact_notes(lineup, results), *lineup.notes],
        inputs=lineup.inputs,
        seed=seed,
    )


def looks_inverted(lineup: Lineup, results: Sequence[Result]) -> bool:
    """Whether the user's outputs err more, per pixel, outside the supposed holes than inside them."""
    holed = [result for result in results if result["hole_pixels"]]
    own = [
        result["methods"][method] for result in holed for method in lineup.methods if method not in lineup.references
    ]
    inside = sum(result["hole_pixels"] for result in holed)
    outside = sum(result["pixels"] for result in holed) - inside
    # The margin is for rounding alone, so that equal errors count as equal.
    return sum(r["error_outside"] for r in own) * inside > sum(r["error_inside"] for r in own) * outside * (1 + 1e-9)


def _image_records(lineup: Lineup, metrics: Sequence[Metric], results: Sequence[Result]) -> Iterator[Record]:
    settings = {metric.name: metric.settings for metric in metrics}
    for method in lineup.methods:
        for case, result in zip(lineup.cases, results, strict=True):
            for metric, values in result["methods"][method]["values"].items():
                for region, value in values.items():
                    yield Record(method, case.name, case.group, metric, region, value, settings[metric])


def _set_records(lineup: Lineup, metrics: Sequence[Metric], results: Sequence[Result]) -> Iterator[Record]:
    groups = defaultdict(list)
    for case, result in zip(lineup.cases, results, strict=True):
        groups[case.group].append(result)
    sets = {group: own for group, own in groups.items() if group and 1 < len(own) < len(results)} | {"": results}
    for metric in (metric for metric in metrics if metric.per_set):
        for group, own in sets.items():
            truth_rows = feature_rows([result["features"][metric.name] for result in own])
            for method in lineup.methods:
                rows = feature_rows([result["methods"][method]["features"][metric.name] for result in own])
                value = float(metric.compare(truth_rows, rows))
                yield Record(method, "", group, metric.name, "image", value, metric.settings)


def _changed_notes(changed: dict[str, float]) -> list[str]:
    shares = [f"{method} {_percent(share)}" for method, share in changed.items() if share]
    if shares:
        return [f"Pixels changed outside the hole, and scored as they are: {'; '.join(shares)}."]
    return ["No output is changed outside the hole."] if changed else []


def _percent(share: float) -> str:
    return f"{share * 100:.1f} %" if share >= 0.001 else "under 0.1 %"


def _fact_notes(lineup: Lineup, results: Sequence[Result]) -> Iterator[str]:
    facts: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for method in lineup.methods:
            for metric, found in result["methods"][method]["facts"].items():
                for label, value in found.items():
                    facts[metric, label][method].append(value)
    for (metric, label), by_method in facts.items():
        means = {method: f"{fmean(values):.4g}" for method, values in by_method.items()}
        alike = set(means.values())
        figures = alike.pop() if len(alike) == 1 else "; ".join(f"{method} {mean}" for method, mean in means.items())
        yield f"{metric}, {label} (mean of the images): {figures}."
