"""The report's folder and its page."""

import math
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ...core.files import atomic, files_hash, write_text
from ...core.output import claim_output
from ...core.parallel import Workers, run_all
from ...metrics.metric import Metric
from ..cases import Case
from ..formats import render
from ..scores import Scores
from ..summary import measure_title
from ..tables import Table, notes_said_once, opens_section, printed_rows
from . import pictures

TITLE = "Inpainting scores"
TABLE_FILES = {"Markdown": "tables.md", "LaTeX": "tables.tex", "CSV": "tables.csv", "JSON": "tables.json"}
SCORES_FILE = "every-score.csv"
REPORT_FILES = ("index.html", SCORES_FILE, *TABLE_FILES.values(), "pictures/*/*", "figures/*")


class Figure(NamedTuple):
    """A picture file that browsers show (PNG, JPEG, SVG), to be copied into the report."""

    path: Path
    caption: str


def write_report(
    folder: str | Path,
    scores: Scores | None = None,
    *,
    tables: Sequence[Table] | None = None,
    figures: Sequence[Figure] = (),
    title: str = TITLE,
    workers: Workers | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the report and give its page. `tables` replace the scores' own; without `scores` there is no viewer."""
    cases, metrics, inputs = (scores.cases, scores.metrics, scores.inputs) if scores else ((), (), ())
    if tables is None:
        tables = scores.tables() if scores else ()
    with claim_report(Path(folder), cases, metrics, [*inputs, *(figure.path for figure in figures)], overwrite):
        return fill_report(Path(folder), scores, tables, figures, title, workers)


def claim_report(
    folder: Path, cases: Sequence[Case], metrics: Sequence[Metric], inputs: Sequence[Path], overwrite: bool
) -> AbstractContextManager[None]:
    fingerprint = {
        "command": "report",
        "metrics": [metric.name for metric in metrics],
        "methods": [method for case in cases[:1] for method in case.outputs],
        "hole": [case.hole for case in cases[:1]],
        "images": files_hash(path for case in cases for path in case.files),
    }
    return claim_output(folder, fingerprint, makes=REPORT_FILES, overwrite=overwrite, inputs=inputs)


def fill_report(
    folder: Path,
    scores: Scores | None,
    tables: Sequence[Table],
    figures: Sequence[Figure] = (),
    title: str = TITLE,
    workers: Workers | None = None,
) -> Path:
    """Write into a claimed folder. The page comes last, so that it never lacks a picture."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    downloads = list(TABLE_FILES.items())
    for label, file in downloads:
        write_text(folder / file, render(tables, label.lower()))
    summary = f"Lacunar {version('lacunar')}"
    if scores:
        scores.save(folder / SCORES_FILE, overwrite=True)
        downloads.append(("Every score", SCORES_FILE))
        summary = f"Images: {len(scores.cases)} · Methods: {', '.join(scores.methods)} · {summary}"
    copies = [(f"figures/{index}{figure.path.suffix}", figure.caption) for index, figure in enumerate(figures, 1)]
    for figure, (file, _) in zip(figures, copies, strict=True):
        with atomic(folder / file) as partial:
            shutil.copyfile(figure.path, partial)
    loader = FileSystemLoader(Path(__file__).with_name("page"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.get_template("index.html").render(
        title=title,
        summary=summary,
        downloads=downloads,
        tables=zip(tables, map(printed_rows, tables), notes_said_once(tables), strict=True),
        opens_section=opens_section,
        figures=copies,
        data=scores and _viewer_data(folder.absolute(), scores, workers),
        error_colours=[f"#{bytes(colour).hex()}" for colour in pictures.error_colours()[::17, 0]],
        error_limit=pictures.ERROR_LIMIT,
        picture_note=pictures.NOTE,
    )
    write_text(folder / "index.html", page)
    return folder / "index.html"


def _viewer_data(folder: Path, scores: Scores, workers: Workers | None) -> dict[str, Any]:
    first = scores.cases[0]
    layers = pictures.layers_of(first)
    draw = pictures.DrawCase(folder / "pictures", layers)
    shown = run_all(draw, list(enumerate(scores.cases)), workers, "Drawing the report")
    own = [index for index, method in enumerate(scores.methods) if method not in scores.references]
    return {
        "methods": scores.methods,
        "featured": own[0] if own else len(scores.methods) - 1,
        "masked": bool(scores.coverage),
        "layers": [layer._asdict() for layer in layers],
        "input": 1 if first.mask or first.damaged else None,
        "images": [
            {"name": case.name, "group": case.group, "coverage": scores.coverage.get(case.name), **facts._asdict()}
            for case, facts in zip(scores.cases, shown, strict=True)
        ],
        "measures": [_measure(scores, metric, region) for metric, region in scores.measures()],
    }


def _measure(scores: Scores, metric: Metric, region: str) -> dict[str, Any]:
    by_method = (scores.values(method, metric.name, region) for method in scores.methods)
    return {
        "title": f"{measure_title(metric.name, region)} {'↑' if metric.higher_is_better else '↓'}",
        "higher": metric.higher_is_better,
        "digits": metric.decimals,
        "values": [[_for_json(values.get(case.name)) for case in scores.cases] for values in by_method],
    }


def _for_json(value: float | None) -> float | str | None:
    return "inf" if value == math.inf else value
