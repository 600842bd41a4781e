"""Tables 1 and 2, the values behind Figures 13 and 14, and the scores that the paper left out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from ....core.challenge import is_challenge
from ....core.dataset import SPLITS, Dataset
from ....metrics.cnn import LAYERS
from ...lineup import UNRESTORED
from ...scores import Scores
from ...summary import paired_table
from ...tables import Cell, Column, Row, Table
from ..published import PUBLISHED, source_note
from ..results import Results, column, scoring_notes
from ..steps import Method
from ..training import departures
from .plans import CNN_METRICS, GANS, METRICS, SSIM, Plan

PIXELS, CNN = "pixels", "cnn"
PAPER = PUBLISHED["dunhuang"]
CNN_NOTE = (
    "The paper only plots these. Their authors published no code, so ours are a reconstruction: compare the order "
    "of the methods with the paper's plots, and not the values."
)


def dunhuang_tables(
    results: Results, plan: Plan, dataset: Dataset, data: Path, methods: Sequence[Method]
) -> list[Table]:
    scores, names = results.scores[PIXELS], [method.name for method in methods]
    notes = [*_differences(dataset, data, methods), source_note("dunhuang")]
    left_out = scores.tables()[1:]
    return [
        _by_mask(results, scores, names, [*scoring_notes(scores), *notes]),
        _ranges(results, scores, names, notes),
        *_cnn_tables(results, plan, list(scores.groups), notes),
        *(replace(table, title=f"Not in the paper: {table.title.lower()}") for table in left_out),
    ]


def _by_mask(results: Results, scores: Scores, methods: Sequence[str], notes: list[str]) -> Table:
    rows = []
    for kind, cases in scores.groups.items():
        coverage = 100 * fmean(scores.coverage[case.name] for case in cases)
        for method in methods:
            # The grey PSNR is not given the published one too; the paper does not say which of the two it used.
            published = PAPER.get(method, {}).get(kind, {})
            figures = {metric: published.get("ssim" if metric == SSIM else metric, "") for metric in METRICS}
            cells = [results.cell(method, metric, group=kind, published=figures[metric]) for metric in METRICS]
            hole = Cell(coverage, published=PAPER["coverage"].get(kind, "") if method in GANS else "")
            rows.append(Row([kind, method], [hole, *cells], kind))
    columns = [Column("Hole, %"), *(column(metric, title) for metric, title in METRICS.items())]
    return Table("Table 1: by kind of mask", ["Mask", "Method"], columns, rows, notes)


def _ranges(results: Results, scores: Scores, methods: Sequence[str], notes: list[str]) -> Table:
    """The lowest and highest of Table 1's means."""
    columns = [Column("Damage levels", digits=0), Column("Images", digits=0)]
    columns += [
        column(m, f"{end} {METRICS[m]}", with_settings=end == "Lowest")
        for m in ("psnr", SSIM)
        for end in ("Lowest", "Highest")
    ]
    rows = []
    for method in methods:
        cells = [Cell(len(scores.groups)), Cell(len(scores.cases))]
        for metric in ("psnr", SSIM):
            means = sorted((results.cell(method, metric, group=k) for k in scores.groups), key=lambda c: c.value or 0)
            cells += [Cell(cell.value, absent=cell.absent) for cell in (means[0], means[-1])]
        figures = PAPER["ranges"].get(method, [""] * len(cells))
        cells = [replace(cell, published=figure) for cell, figure in zip(cells, figures, strict=True)]
        rows.append(Row([method, "as in Table 1"], cells))
    for cited in PAPER["cited"]:
        rows.append(
            Row([cited["work"], cited["data"]], [Cell(published=figure) for figure in cited["ranges"]], "cited")
        )
    cited_note = "The cited works were not run: their rows, and their reference numbers, are the paper's."
    return Table("Table 2: ranges", ["Method", "Data and masks"], columns, rows, [cited_note, *notes])


def _cnn_tables(results: Results, plan: Plan, kinds: Sequence[str], notes: list[str]) -> list[Table]:
    def rows(metrics: Sequence[str]) -> list[Row]:
        return [
            Row([kind, gan], [results.cell(gan, metric, group=kind) for metric in metrics], kind)
            for kind in kinds
            for gan in GANS
        ]

    labels, notes = ["Mask", "Method"], [CNN_NOTE, *notes]
    pooled = {plan.cnn_metric(metric): title for metric, title in CNN_METRICS.items()}
    columns = [column(metric, title) for metric, title in pooled.items()]
    tables = [Table("Figure 13: CNN metrics, pooled", labels, columns, rows(list(pooled)), notes)]
    for metric, title in CNN_METRICS.items():
        layers = {plan.cnn_metric(metric, layer): layer for layer in LAYERS}
        columns = [column(name, layer, with_settings=layer == LAYERS[0]) for name, layer in layers.items()]
        tables.append(Table(f"Figure 14: {title} by layer", labels, columns, rows(list(layers)), notes))
    if scores := results.scores.get(CNN):
        gans = [method for method in scores.methods if method != UNRESTORED]
        records = [record for record in scores.records if record.method in gans]
        if paired := paired_table(replace(scores, methods=gans, records=records)):
            tables.append(replace(paired, title="Not in the paper: paired tests of the CNN metrics"))
    return tables


def _differences(dataset: Dataset, data: Path, methods: Sequence[Method]) -> list[str]:
    counts = "/".join(str(len({row.source for row in dataset.split(split)})) for split in SPLITS)
    origin = "the challenge set, split anew" if is_challenge(data) else "the folder given as --data"
    notes = [
        f"Data: {counts} pictures from {origin}, and {len(dataset.split('test'))} test images. The paper has "
        f"{PAPER['split']} of the challenge set, and {PAPER['test-images']}. It gives no parameters for its masks; "
        "ours are fitted to its mean coverages."
    ]
    for method in methods:
        if method.name in GANS and method.weights:
            notes.append(f"Training of {method.name}: from nothing, {departures(method.model, method.weights.parent)}")
    notes.append(
        "Metrics: the paper does not say whether its PSNR is of colour or grey, nor its viewing distance for S-CIELAB. "
        "Our outputs keep every known pixel; its scores suggest that its own did not."
    )
    return notes
