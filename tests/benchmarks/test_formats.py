import csv
import html
import io
import json
import math
import re
import subprocess

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from lacunar.benchmarks import Cell, Column, Row, Table, render
from lacunar.benchmarks.formats import FORMATS
from lacunar.benchmarks.formats.text import as_text

TABLE = Table(
    "Table 1",
    ["Mask", "Method"],
    [Column("PSNR", True, settings="preset=rgb"), Column("FID", False, 1), Column("Range")],
    [
        Row(["thin", "ours"], [Cell(30.123, 2, (29, 31.25), 9, published="28.4"), Cell(-1.04), Cell(text="1–2")], "a"),
        Row(["thin", "theirs"], [Cell(29), Cell(absent="Needs weights: pass --weights."), Cell()], "a"),
        Row(["wide", "ours"], [Cell(math.inf, remark="3 inf."), Cell(5.04), Cell(1, p=1e-5)], "b"),
        Row(["wide", "theirs"], [Cell(20), Cell(4.96), Cell(2)], "b"),
    ],
    ["Narrower networks than in the paper."],
)


def table_of(names):
    cells = [Cell(-12.345, 1.234, (-13.456, -11.234), remark="n = 3")] * 8
    columns = [Column(f"cnn_ssim:{index}%", True, 3, "a_b=1;c=<2>") for index in range(8)]
    return Table("A & B_1", ["Method"], columns, [Row([name], cells) for name in names], names)


def test_best_is_by_direction_within_a_section_and_ties_as_printed():
    assert TABLE.best() == {(0, 0), (2, 0), (2, 1), (3, 1)}


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="columns"):
        Table("T", ["Method"], [Column("a")], [Row(["m"], [])])


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_states_settings_notes_absences_and_published_figures(format):
    document = render([TABLE], format)
    for words in ("preset=rgb", "Narrower networks", "Needs weights", "28.4", "3 inf.", "31.25"):
        assert words in document


def test_notes_that_tables_share_are_said_once_but_in_each_latex_float():
    counts = {format: render([TABLE, TABLE], format).count("Narrower") for format in ("text", "markdown", "latex")}
    assert counts == {"text": 1, "markdown": 1, "latex": 2}


@pytest.mark.parametrize("width", [50, 80, 200])
def test_text_fits_the_terminal_and_loses_no_number(width, awkward_names):
    names = [*awkward_names, "a/very/long/path/" * 6]
    text = as_text([table_of(names)], width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert text.count("-12.345 ± 1.234") == text.count("[-13.456, -11.234]") == 8 * len(names)


def test_names_stay_text_in_markdown(awkward_names):
    names = [*awkward_names, "[a](b)", "`c` _d_ ~~e~~"]
    page = MarkdownIt().enable(["table", "strikethrough"]).render(render([table_of(names)], "markdown"))
    labels = re.findall(r'<td style="text-align:left">([^<]*)</td>', page)
    assert [html.unescape(label) for label in labels] == names


def test_csv_has_full_precision_and_no_formula(awkward_names):
    lines = list(csv.DictReader(io.StringIO(render([TABLE, table_of(awkward_names)], "csv"))))
    assert [lines[0][field] for field in ("mask", "column", "value", "n")] == ["thin", "PSNR", "30.123", "9"]
    assert lines[1]["value"] == "-1.04"
    assert not any(line[field].startswith(("=", "-", "+", "@")) for line in lines for field in ("method", "note"))
    assert {"'=1+1", 'a,"b"', "敦煌"} <= {line["method"] for line in lines}


def test_json_is_strict():
    (table,) = json.loads(render([TABLE], "json"), parse_constant=pytest.fail)["tables"]
    cell = table["rows"][2]["cells"][0]
    assert (cell["value"], cell["text"], cell["best"]) == (None, "inf", True)
    assert table["rows"][0]["cells"][0]["high"] == 31.25


def test_latex_has_rules_bold_and_arrows():
    latex = render([TABLE], "latex")
    for words in (r"\toprule", r"\textbf{30.12} $\pm$ 2.00", r"PSNR $\uparrow$", r"FID $\downarrow$", "$-$1.0"):
        assert words in latex
    assert latex.count(r"\midrule") == 2


@pytest.mark.tex
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_within_the_page_and_drops_no_letter(engine, study, awkward_names, tmp_path):
    scored = study.dataset().run("--format", "latex", "--baselines").stdout
    body = render([TABLE, table_of(awkward_names[:5]), table_of(awkward_names[5:])], "latex") + scored
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-2000:]
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert [line for line in log.splitlines() if re.search("Missing character|Overfull|Float too large", line)] == []
