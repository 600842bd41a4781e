"""LaTeX that needs only the booktabs package, under pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ..tables import PrintedCell, Table, opens_section, printed_rows
from .blocks import runs_that_fit

# In points: the article class's line, and the space between two columns.
LINE, GAP = 345, 6
# Rows that fit its page, and the lines of a tabular that are not rows.
PAGE, TABULAR_FRAME = 48, 6

# A letter that the document's font lacks prints as its code point: pdfLaTeX would stop, and the others drop it.
LETTER_MACRO = (
    r'\providecommand{\lacunarletter}[2]{\ifnum0\ifdefined\Umathcode\iffontchar\font"#1 1\fi\fi>0 #2\else[U+#1]\fi}'
)
SYMBOLS = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "—": "---", "’": "'", "°": r"\textdegree{}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"},
    **{"±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "∞": r"$\infty$", "×": r"$\times$", "−": "$-$"},
    **{"≤": r"$\leq$", "≥": r"$\geq$", "Δ": r"$\Delta$", "σ": r"$\sigma$"},
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)


def as_latex(tables: Sequence[Table]) -> str:
    """Each table has all its notes, since a paper may take any one alone. A tall one goes on in further floats."""
    body = "\n\n".join(text for table in tables for text in _floats(table))
    macro = [LETTER_MACRO] if r"\lacunarletter" in body else []
    return "\n".join([r"% Needs \usepackage{booktabs}.", *macro, body]) + "\n"


def _floats(table: Table) -> Iterator[str]:
    notes = [rf"{_escaped(note)}\par" for note in table.all_notes()]
    room = max(PAGE - sum(_width(note) // LINE + 1 for note in table.all_notes()), PAGE // 2)
    tabulars = list(_tabulars(table, room))
    pages = runs_that_fit([len(lines) for lines in tabulars], room + TABULAR_FRAME)
    for page in pages:
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                *[r"\addtocounter{table}{-1}"] * (page is not pages[0]),
                rf"\caption{{{_escaped(table.title)}{'' if page is pages[0] else ' (continued)'}}}",
                r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{3pt}",
                *(line for index in page for line in tabulars[index]),
                *([r"\raggedright\scriptsize", *notes] if page is pages[-1] else []),
                r"\end{table}",
            ]
        )


def _tabulars(table: Table, height: int) -> Iterator[list[str]]:
    """The lines of each piece of the table, none wider than the line or taller than `height`."""
    rows = printed_rows(table)
    labels = zip(table.labels, *(row.labels for row in table.rows), strict=True)
    room = LINE - sum(max(map(_width, column)) + GAP for column in labels)
    widths = [
        max([_width(column.heading), *(_width(line) for cells in rows for line in cells[c].lines)]) + GAP
        for c, column in enumerate(table.columns)
    ]
    for block in runs_that_fit(widths, room):
        bodies = []
        for row, cells in zip(table.rows, rows, strict=True):
            stacks = [[_escaped(label)] for label in row.labels] + [_stack(cells[c]) for c in block]
            bodies.append(list(map(_line, zip_longest(*stacks, fillvalue=""))))
        for run in runs_that_fit([len(body) + opens_section(table, r) for r, body in enumerate(bodies)], height):
            yield [
                rf"\begin{{tabular}}{{{'l' * len(table.labels)}{'r' * len(block)}}}",
                r"\toprule",
                _line(map(_escaped, [*table.labels, *(table.columns[c].heading for c in block)])),
                *(line for r in run for line in [r"\midrule"] * (r == run[0] or opens_section(table, r)) + bodies[r]),
                r"\bottomrule",
                r"\end{tabular}\par\smallskip",
            ]


def _width(text: str) -> int:
    """Roughly, in points. A letter that the font lacks prints as its code point."""
    points = 0.0
    for char in text:
        if r"\lacunarletter" in _character(char):
            points += 40
        else:
            points += 2.6 if char in " .,[]il-" else 4.4 if char.isdigit() or char.islower() else 6.7
    return round(points)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stack(cell: PrintedCell) -> list[str]:
    main, *details = (_escaped(re.sub(r"(?<![\w.])-(?=[\d∞])", "−", text)) for text in [cell.main, *cell.details])
    first = (rf"\textbf{{{main}}}" if cell.best else main) + _escaped(cell.spread)
    return [first, *(rf"{{\scriptsize {line}}}" for line in details)]


def _escaped(text: str) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))
    # Two hyphens, as in an option's name, would be set as one dash.
    return "".join("-{}" if text[i : i + 2] == "--" else _character(char) for i, char in enumerate(text))


def _character(char: str) -> str:
    if char in SYMBOLS:
        return SYMBOLS[char]
    if char.isascii() and char.isprintable():
        return char
    base, *marks = unicodedata.normalize("NFD", char)
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return rf"\{ACCENTS[marks[0]]}{{{base}}}"
    return rf"\lacunarletter{{{ord(char):04X}}}{{{char if char.isprintable() else ''}}}"
