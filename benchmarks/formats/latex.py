"""LaTeX that needs only the booktabs package, under pdfLaTeX, XeLaTeX or LuaLaTeX."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ..tables import PrintedCell, Table, opens_section, printed_rows
from .blocks import column_blocks

# Characters of \footnotesize that fit the article class's line, and the space between two columns.
LINE, GAP = 84, 2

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
    """One float for each table, with all its notes, since a paper may take any one of them alone."""
    body = "\n\n".join("\n".join(_float(table)) for table in tables)
    macro = [LETTER_MACRO] if r"\lacunarletter" in body else []
    return "\n".join([r"% Needs \usepackage{booktabs}.", *macro, body]) + "\n"


def _float(table: Table) -> Iterator[str]:
    rows = printed_rows(table)
    labels = zip(table.labels, *(row.labels for row in table.rows), strict=True)
    room = LINE - sum(max(map(len, column)) + GAP for column in labels)
    widths = [
        max([len(column.heading) + 1, *(len(line) for cells in rows for line in cells[c].lines)]) + GAP
        for c, column in enumerate(table.columns)
    ]
    yield r"\begin{table}[htbp]"
    yield rf"\caption{{{_escaped(table.title)}}}"
    yield r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{4pt}"
    for block in column_blocks(widths, room):
        yield rf"\begin{{tabular}}{{{'l' * len(table.labels)}{'r' * len(block)}}}"
        yield r"\toprule"
        yield _line(map(_escaped, [*table.labels, *(table.columns[c].heading for c in block)]))
        for r, row in enumerate(table.rows):
            if r == 0 or opens_section(table, r):
                yield r"\midrule"
            stacks = [[_escaped(label)] for label in row.labels] + [_stack(rows[r][c]) for c in block]
            yield from map(_line, zip_longest(*stacks, fillvalue=""))
        yield r"\bottomrule"
        yield r"\end{tabular}\par\smallskip"
    yield r"\raggedright\scriptsize"
    yield from (rf"{_escaped(note)}\par" for note in table.all_notes())
    yield r"\end{table}"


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
