"""Scoring any methods' outputs against their truth."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..core.console import note
from ..core.errors import LacunarError, raise_if_any
from ..core.parallel import Workers, run_all
from ..core.settings import lookup
from ..metrics.metric import Metric
from ..metrics.table import DEFAULT_METRICS, parse_metrics
from ..models import CLASSICAL
from .cases import Case
from .gathering import gather, looks_inverted
from .inspection import inspect, unreadable_files
from .journal import Journal
from .lineup import Lineup, Location, Outputs, line_up
from .measuring import Measure, Result
from .records import check_scores_path
from .report import claim_report, fill_report
from .scores import Scores
from .summary import check_rows

# When this many images in a row look inverted, the rest of the run is not waited for.
ENOUGH_TO_DOUBT = 12


def score(
    truth: Location,
    outputs: Outputs = (),
    *,
    mask: Location | None = None,
    hole: str | None = None,
    metrics: str | Sequence[str] = DEFAULT_METRICS,
    baselines: bool | Sequence[str] = False,
    allow_missing: bool = False,
    output_names: str | None = None,
    seed: int = 0,
    workers: Workers | None = None,
    device: str = "auto",
    scores_file: Location | None = None,
    report: Location | None = None,
    by: str = "group",
    overwrite: bool = False,
    journal: Location | None = None,
) -> Scores:
    """Score each output against `truth`: a data set (its test split), a folder or a file.

    `outputs` is one folder or file, several, or a mapping from the methods' names to them. `baselines` adds all the
    classical fills, or those named. `by` chooses the rows of the `report`. Results are journalled in the cache folder
    until the run ends; a `journal` file named here is kept, so that a later call scores only what has changed.
    """
    chosen = parse_metrics(metrics)
    workers = workers or Workers()
    lineup = line_up(
        Path(truth),
        outputs,
        mask=None if mask is None else Path(mask),
        hole=hole,
        fills=_fills(baselines),
        allow_missing=allow_missing,
        output_names=output_names,
    )
    inspect(lineup, chosen, workers)
    raise_if_any(lineup.problems)
    check_rows(by, masked=lineup.cases[0].mask is not None)
    if scores_file is not None:
        check_scores_path(Path(scores_file), overwrite=overwrite, inputs=[Path(truth), *lineup.inputs])
    scoring_workers = _prepare(chosen, device, workers)
    measure = Measure(chosen, device)
    log = Journal.in_cache(f"{measure.settings}{lineup.inputs}") if journal is None else Journal(Path(journal))
    with ExitStack() as held:
        if report is not None:
            held.enter_context(claim_report(Path(report), lineup.cases, chosen, lineup.inputs, overwrite))
        scores = gather(lineup, chosen, _measure_all(lineup, measure, log, scoring_workers), seed)
        if scores_file is not None:
            scores.save(Path(scores_file), overwrite=overwrite)
        if report is not None:
            fill_report(Path(report), scores, scores.tables(by), workers=workers)
    if journal is None:
        log.discard()
    return scores


def _fills(baselines: bool | Sequence[str]) -> Sequence[str]:
    if isinstance(baselines, bool):
        return CLASSICAL if baselines else ()
    names = baselines.split(",") if isinstance(baselines, str) else baselines
    return [lookup({fill: fill for fill in CLASSICAL}, name, "classical fill") for name in names]


def _prepare(metrics: Sequence[Metric], device: str, workers: Workers) -> Workers:
    """Fail now for want of weights or a device, and give the workers that suit them."""
    for metric in metrics:
        metric.prepare()
    asks_for_device = device not in ("auto", "cpu") or any(metric.uses_network for metric in metrics)
    return workers.on(device) if asks_for_device else workers


def _unclear_hole(case: Case) -> LacunarError:
    return LacunarError(
        f"In masks such as {case.mask} it is unclear which colour is the hole: the outputs differ from the truth "
        "more under black than under white. Pass --hole white or --hole black."
    )


def _measure_all(lineup: Lineup, measure: Measure, journal: Journal, workers: Workers) -> list[Result]:
    items = [(case, journal.key(case.name)) for case in lineup.cases]
    if journal.results:
        note(f"Going on from {len(journal.results)} images scored before; any whose files changed are scored again.")
    doubts: list[bool] = []

    def keep(item: tuple[Case, str | None], result: Result | None) -> None:
        if result:
            journal.add(result)
        if lineup.hole_inferred and len(doubts) < ENOUGH_TO_DOUBT:
            doubts.append(looks_inverted(lineup, [journal.results[item[0].name]]))
            if sum(doubts) == ENOUGH_TO_DOUBT:
                raise _unclear_hole(item[0])

    try:
        run_all(measure, items, workers, "Scoring", on_result=keep)
    except LacunarError as error:
        # A file that fails only when decoded may not be the only one.
        if any(str(error).startswith(str(path)) for case in lineup.cases for path in case.files):
            raise_if_any(unreadable_files(lineup.cases, workers))
        raise
    results = [journal.results[case.name] for case in lineup.cases]
    if lineup.hole_inferred and looks_inverted(lineup, results):
        raise _unclear_hole(lineup.cases[0])
    return results
