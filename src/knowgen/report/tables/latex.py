"""Tables for LaTeX that need only booktabs, and fit the page of a default A4 article.

A table is set as large as it fits. Failing that its text wraps, and what is still too wide or too
long goes on in further tabulars.
"""

import re
from collections.abc import Iterator, Sequence

from knowgen.report.tables.display_table import DisplayTable
from knowgen.report.tables.markup import one_line, stacked

# In points, a little under the article class's 345 by 598, to leave room for a caption.
_TEXT_WIDTH, _TEXT_HEIGHT = 340, 500
_COLUMN_GAP = 6
#: For each size, the points that an em takes, and those from one line to the next.
_SIZES = {r"\small": (9.25, 11), r"\footnotesize": (8.5, 9.5), r"\scriptsize": (8.0, 8)}
_LONGEST_WORD = 20
# Narrower text is no longer readable.
_NARROWEST_EMS = 7.0

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "†": r"\dag{}",
        "≈": r"$\approx$",
        "−": "$-$",
        "–": "--",
        "×": r"$\times$",
        "→": r"$\to$",
        "★": r"$\star$",
        "“": "``",
        "”": "''",
        "ρ": r"$\rho$",
    }
)
_MINUS = re.compile(r"(?<![\w.-])-(?=\d)")
_PIECES = re.compile(rf"\S{{1,{_LONGEST_WORD}}}\s*")
_NUMBERS = re.compile(r"[^A-Za-z]*")


def latex(table: DisplayTable, context: str = "") -> str:
    """The table's notes as comments, its tabulars, and under them the settings of its runs."""
    rows = stacked(table).rows
    skipped = int(table.has_headings)
    columns = list(zip(table.header, *rows, strict=True))[skipped:]
    n_labels = table.n_labels - skipped
    whole = [max(map(_ems, cells or [head])) for head, *cells in columns]
    least = [_narrowest(column, index < n_labels) for index, column in enumerate(columns)]
    whole = [max(pair) for pair in zip(whole, least, strict=True)]

    def room(size: str, n_columns: int) -> float:
        return (_TEXT_WIDTH - _COLUMN_GAP * n_columns) / _SIZES[size][0]

    size = next((s for s in _SIZES if sum(whole) <= room(s, len(columns))), r"\scriptsize")
    blocks = [list(range(n_labels))]
    for index in range(n_labels, len(columns)):
        block = [*blocks[-1], index]
        if sum(least[i] for i in block) > room(size, len(block)) and len(block) > n_labels + 1:
            blocks.append(list(range(n_labels)))
        blocks[-1].append(index)

    tabulars: list[str] = []
    for block in blocks:
        # What the narrowest layout leaves over goes to the columns that wrap.
        spare = room(size, len(block)) - sum(least[i] for i in block)
        share = min(1, max(spare, 0) / (sum(whole[i] - least[i] for i in block) or 1))
        widths = {i + skipped: least[i] + share * (whole[i] - least[i]) for i in block}
        tabulars += _tabulars(table, rows, widths, size)
    notes = [f"% {one_line(note)}" for note in table.notes if note]
    below = rf"\par\smallskip{{\footnotesize\raggedright {_breakable(context, True)}\par}}"
    return "\n".join([*notes, "\n\n\\medskip\n".join(tabulars), *([below] if context else [])])


def _tabulars(
    table: DisplayTable, rows: list[list[str]], widths: dict[int, float], size: str
) -> Iterator[str]:
    """The columns that `widths` gives in ems, in a tabular for each page."""
    em, leading = _SIZES[size]

    def cell(text: str, ems: float, *, is_label: bool, edge: str = "t") -> str:
        if _ems(text) <= ems:
            return _escaped(text, is_label)
        ragged = r"\raggedright" if is_label else r"\raggedleft"
        breakable = _breakable(text, is_label)
        return rf"\parbox[{edge}]{{{ems * em:.0f}pt}}{{{ragged}\strut {breakable}\strut}}"

    def line(row: Sequence[str], edge: str = "t") -> str:
        text = " & ".join(
            cell(row[i], ems, is_label=i < table.n_labels, edge=edge) for i, ems in widths.items()
        )
        # After \\ or a rule, LaTeX would read a leading [ or * as part of that command.
        return "{}" * text.lstrip().startswith(("[", "*", "(")) + text + r" \\"

    def height(row: Sequence[str]) -> float:
        return leading * max(_n_lines(row[i], ems) for i, ems in widths.items())

    pages: list[list[str]] = [[]]
    left, heading = _TEXT_HEIGHT - height(table.header), None
    for row in rows:
        if height(row) + leading > left and pages[-1]:
            pages.append([])
            left, heading = _TEXT_HEIGHT - height(table.header), None
        if table.has_headings and row[0] != heading:
            heading, room = row[0], _TEXT_WIDTH / em - 1
            text = cell(heading, room, is_label=True)
            pages[-1].append(rf"\multicolumn{{{len(widths)}}}{{@{{}}l@{{}}}}{{\emph{{{text}}}}} \\")
            left -= leading * _n_lines(heading, room)
        pages[-1].append(line(row))
        left -= height(row)

    alignment = "".join("l" if i < table.n_labels else "r" for i in widths)
    for body in pages:
        yield "\n".join(
            [
                rf"\noindent{{{size}\setlength{{\tabcolsep}}{{{_COLUMN_GAP // 2}pt}}%",
                rf"\begin{{tabular}}{{{alignment}}}",
                r"\toprule",
                line(table.header, "b"),
                r"\midrule",
                *body,
                r"\bottomrule",
                r"\end{tabular}}",
            ]
        )


def _narrowest(column: Sequence[str], is_label: bool) -> float:
    """Headers and prose may wrap, and numbers may not."""
    head, *cells = column
    widths = [_ems(piece.strip()) for text in column for piece in _PIECES.findall(text)]
    for text in cells:
        is_number = not is_label and _NUMBERS.fullmatch(text)
        widths.append(_ems(text) if is_number else min(_ems(text), _NARROWEST_EMS))
    return max([*widths, min(_ems(head), 3.0)])


def _n_lines(text: str, ems: float) -> int:
    n_lines, used = 1, 0.0
    for piece in _PIECES.findall(text):
        if used and used + _ems(piece.strip()) > ems + 1e-9:
            n_lines, used = n_lines + 1, 0.0
        used += _ems(piece)
    return n_lines


def _ems(text: str) -> float:
    """The width in Computer Modern, a little too high rather than too low."""
    narrow = sum(character in " .,:;'![]ilfj|" for character in text)
    medium = sum(character in "()rst" for character in text)
    wide = sum(c.isupper() or c in "%#&@mw±≈−×=+<>-" for c in text)
    widest = sum(character in "MW→" for character in text)
    return 0.53 * len(text) - 0.2 * narrow - 0.12 * medium + 0.3 * wide + 0.47 * widest


def _breakable(text: str, is_label: bool) -> str:
    """The text escaped, and free to break within a long word."""
    pieces = [_escaped(piece, is_label) for piece in _PIECES.findall(one_line(text))]
    return "".join(p if p.endswith(" ") else p + r"\hspace{0pt}" for p in pieces)


def _escaped(text: str, is_label: bool) -> str:
    escaped = one_line(text).translate(_ESCAPES)
    return escaped if is_label else _MINUS.sub("$-$", escaped)
