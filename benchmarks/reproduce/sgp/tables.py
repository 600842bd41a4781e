"""Tables 1 to 4, and the scores that the paper left out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...lineup import UNRESTORED
from ...tables import Row, Table
from .. import costs
from ..published import PUBLISHED, source_note
from ..results import Results, column, scoring_notes
from ..steps import Method
from ..training import departures
from .mats import PAPER_START, STAND_IN, STAND_IN_DATA, Mats
from .pages import PAPER_PAGES, Pages
from .plans import FD, FID, PAPER_FINE_TUNING, SSIM

ALL_PAGES = "test-pages"
PAPER = PUBLISHED["sgp"]
TITLES = {FID: "FID", FD: "fd-imagenet", SSIM: "SSIM"}
# fd-imagenet is another quantity, so no published figure stands beside it.
PUBLISHED_AS = {FID: "fid", SSIM: "ssim"}


def sgp_tables(results: Results, pages: Pages, mats: Mats, ours: Sequence[Method], distance: str | None) -> list[Table]:
    distances = [FID, *[FD] * (distance == FD)]
    notes = [*_differences(results, pages, mats, distance), source_note("sgp")]
    # Each row's method, and the one whose published figures stand beside it.
    pretrained = {method.name: method.name for method in (*mats.pretrained, *ours)}
    tuned = {mats.start.name: PAPER_START} | {method.name: method.name for method in mats.epochs}
    tested = [UNRESTORED, mats.start.name, mats.tested.name, *(method.name for method in ours)]
    test, scores = [*distances, SSIM], results.scores[ALL_PAGES]
    rows = [Row([name], [results.cell(name, m, published=_mean(name, m)) for m in test]) for name in tested]
    unlabelled = ["letter-error needs each letter's place, which only generated pages record."] * pages.is_real
    return [
        _by_page("Table 1: pretrained models", results, pages, pretrained, test, notes),
        _by_page("Table 2: SSIM by epoch of fine-tuning", results, pages, tuned, [SSIM], notes),
        _by_page("Table 3: FID by epoch of fine-tuning", results, pages, tuned, distances, notes),
        Table(
            "Table 4: all test pages",
            ["Method"],
            [column(metric, TITLES[metric]) for metric in test],
            rows,
            [scoring_notes(scores)[0], *notes],
        ),
        *(
            replace(table, title=f"Not in the paper: {table.title.lower()}", notes=[*table.notes, *unlabelled])
            for table in scores.tables("none")
        ),
    ]


def _by_page(
    title: str, results: Results, pages: Pages, methods: Mapping[str, str], metrics: Sequence[str], notes: list[str]
) -> Table:
    places = [(metric, index, page) for metric in metrics for index, page in enumerate(pages.shown)]
    columns = [column(metric, f"{TITLES[metric]} {page}", with_settings=not index) for metric, index, page in places]
    rows = [
        Row([name], [results.cell(name, m, image=page, published=_figure(like, m, i)) for m, i, page in places])
        for name, like in {UNRESTORED: UNRESTORED, **methods}.items()
    ]
    return Table(title, ["Method"], columns, rows, notes)


def _figure(method: str, metric: str, page: int) -> str:
    figures = PAPER[PUBLISHED_AS[metric]].get(method) if metric in PUBLISHED_AS else None
    return figures[page] if figures else ""


def _mean(method: str, metric: str) -> str:
    return PAPER["test"].get(method, {}).get(PUBLISHED_AS.get(metric), "")


def _differences(results: Results, pages: Pages, mats: Mats, distance: str | None) -> list[str]:
    counts = "/".join(str(len(own)) for own in pages.sizes.values())
    sizes = {split: "{} x {}".format(*next(iter(own.values()))) for split, own in pages.sizes.items()}
    cropped = f", those for training cut to {sizes['train']}" * (sizes["train"] != sizes["test"])
    origin = "the set given as --data" if pages.is_real else "Lacunar's generator, not the SGP set"
    notes = [
        f"Data: {counts} pages of {sizes['test']} from {origin}{cropped}. "
        f"The paper has {PAPER['split']} of {PAPER['size']}."
    ]
    if not pages.is_real or pages.shown != PAPER_PAGES:
        notes.append(f"Published figures for single pages are of SGP's {', '.join(PAPER_PAGES)}, which these are not.")
    if mats.start.name == STAND_IN and mats.start.weights:
        trained = departures("mat", mats.start.weights.parent)
        notes.append(f"Weights: {STAND_IN} was pretrained here on {STAND_IN_DATA} for {trained}")
    if mats.tested.weights:
        trained = departures("mat", mats.tested.weights.parent, PAPER_FINE_TUNING)
        notes.append(f"Fine-tuning: {len(mats.epochs)} epochs from {mats.start.name} in {trained}")
        if mats.start.name != PAPER_START:
            notes.append(
                f"The paper fine-tunes {PAPER_START}: every published figure in Tables 2 to 4 is of that model."
            )
    notes.append("Metrics: the paper gives no SSIM settings, so ours are a guess.")
    if distance:
        patches = costs.patches([pages.sizes["test"][pages.shown[0]]])
        notes[-1] += f" A page gives {patches} patches and the paper's give 368; fewer patches raise the distance."
    if distance == FD:
        notes[-1] += " fd-imagenet is FID's formula on another network: never compare it with a FID."
    return notes
