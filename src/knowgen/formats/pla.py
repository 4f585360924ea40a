"""Berkeley PLA files, as Espresso reads them: types f, fd, fr and fdr."""

from __future__ import annotations

import logging
import re
from dataclasses import dataclass, field

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.labels import position_of
from knowgen.formats.line_errors import at_line, line_error
from knowgen.formats.symbol_notation.titles_and_comments import notice_commented_out
from knowgen.formats.written_rule import WrittenRule

logger = logging.getLogger(__name__)

_KEYWORDS = (".i", ".o", ".ilb", ".ob", ".p", ".type", ".e", ".end")
# These change what the rows mean, so they cannot be skipped like other unknown keywords.
_REFUSED = (".mv", ".phase", ".pair", ".kiss", ".symbolic", ".symbolic-output")
_TYPES = ("f", "fd", "fr", "fdr")
_SEPARATORS = re.compile(r'[\s|,;:"\\]+')
_TO_TERNARY = str.maketrans("-2*xX", "#####")
_SET_OF_SYMBOL = {"1": "f", "4": "f", "0": "r", "~": "", "3": ""} | dict.fromkeys("-2*xX#", "d")
# Espresso wraps long rows. In a narrow file, a short row may be a mistake.
_WRAPPING_WIDTH = 60


@dataclass
class Pla:
    """The keywords and rows of a PLA file."""

    source: str
    n_inputs: int = 0
    n_outputs: int = 0
    #: The words that follow each keyword.
    settings: dict[str, list[str]] = field(default_factory=dict)
    #: Each row's inputs as its condition, and all of its outputs as its label.
    rows: list[WrittenRule] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.settings.get(".type", ["fd"])[0].lower()

    def names(self, keyword: str) -> list[str]:
        """The names that `.ilb` or `.ob` lists, if there is one for each column."""
        return self.settings[keyword] if self.n_unnamed(keyword) == 0 else []

    def n_unnamed(self, keyword: str) -> int:
        n_columns = self.n_inputs if keyword == ".ilb" else self.n_outputs
        return n_columns - len(self.settings.get(keyword, []))

    def column(self, output: int | str | None) -> int:
        """The position of an output, given by its name or its position from 0."""
        names = self.settings.get(".ob", [])[: self.n_outputs]
        if output is None:
            if self.n_outputs > 1:
                logger.warning(
                    f"{self.source} has {self.n_outputs} outputs. Using output 0; "
                    "domain.output picks another."
                )
            return 0
        if str(output).isdecimal() and int(output) < self.n_outputs:
            return int(output)
        if (position := position_of(str(output), names)) is not None:
            return position
        choices = f"0 to {self.n_outputs - 1}" + (f", or {first_few(names, 20)}" if names else "")
        raise KnowgenError(
            f"domain.output={output} is not an output of {self.source}. Choose {choices}."
        )

    def rules(self, column: int, sets: str) -> list[WrittenRule]:
        """The rows that put an output in any of the sets f (on), r (off) and d (don't care)."""
        return [
            row._replace(label="1" if name == "f" else "0")
            for row in self.rows
            if (name := _SET_OF_SYMBOL[row.label[column]]) and name in sets
        ]


def is_pla(text: str) -> bool:
    return bool(re.search(r'^[^\S\n]*"?\.(?:i|o|mv|type)\b', text, re.I | re.M))


def read_pla(text: str, source: str) -> Pla:
    pla, keyword = Pla(source), ""
    lines: list[tuple[int, str]] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip().lstrip('"')
        words = _parts(re.split("#|//", line)[0])
        if re.match(r"\.[a-z]", line, re.I):
            keyword = words[0].lower()
            if keyword in (".e", ".end"):
                break
            with at_line(source, number):
                _note_keyword(pla, keyword, words[1:])
        elif _continues_names(pla, keyword, words):
            pla.settings[keyword] += words
        elif pla.n_inputs and pla.n_outputs:
            lines.append((number, line))
            keyword = "" if words else keyword
        elif re.fullmatch(r"[01-]+[\s|]+[01~-]+", line):
            raise line_error(source, number, "a row comes before .i and .o give its size.")
    if not (pla.n_inputs and pla.n_outputs):
        raise KnowgenError(
            f"{source} needs the lines .i and .o, its numbers of inputs and outputs."
        )
    if unknown := [keyword for keyword in pla.settings if keyword not in _KEYWORDS]:
        logger.warning(f"{source}: skipped {first_few(unknown)}, which is not a known keyword.")
    _read_rows(pla, _without_comments(pla, lines))
    return pla


def _note_keyword(pla: Pla, keyword: str, values: list[str]) -> None:
    if keyword in _REFUSED:
        raise KnowgenError(
            f"the keyword {keyword} is not supported. These are: {', '.join(_KEYWORDS)}."
        )
    if keyword == ".type" and (len(values) != 1 or values[0].lower() not in _TYPES):
        raise KnowgenError(
            f".type {first_few(values)} is not supported. These are: {', '.join(_TYPES)}."
        )
    if keyword in (".i", ".o", ".type") and pla.settings.get(keyword, values) != values:
        raise KnowgenError(f"{keyword} was already given another value.")
    if keyword in (".i", ".o"):
        if len(values) != 1 or not re.fullmatch(r"0*[1-9][0-9]{0,8}", values[0]):
            raise KnowgenError(f"{keyword} needs a whole number above 0.")
        setattr(pla, "n_inputs" if keyword == ".i" else "n_outputs", int(values[0]))
    pla.settings[keyword] = values


def _continues_names(pla: Pla, keyword: str, words: list[str]) -> bool:
    """Whether the words are further names of a list that was wrapped, and not a row."""
    if keyword not in (".ilb", ".ob") or not 0 < len(words) <= pla.n_unnamed(keyword):
        return False
    is_series = all(re.fullmatch(r"[xX]\d{0,3}", word) for word in words)
    return is_series or not set("".join(words)) <= _SET_OF_SYMBOL.keys()


def _without_comments(pla: Pla, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The lines up to any `#`, unless whole rows show that the file writes it for don't care."""
    as_rows = {number: row for number, line in lines if (row := _row_with_hashes(pla, line))}
    if all(row.startswith("#") for row in as_rows.values()):
        notice_commented_out(list(as_rows.items()), pla.source)
        as_rows = {}
    return [(number, as_rows.get(number) or re.split("#|//", line)[0]) for number, line in lines]


def _row_with_hashes(pla: Pla, line: str) -> str | None:
    if "#" not in line or re.match(r"#+\s+\S\S|#*$", line):
        return None
    for candidate in (line, re.sub(r"\s+#\s.*", "", line)):
        symbols = _SEPARATORS.sub("", candidate)
        is_whole = len(symbols) == pla.n_inputs + pla.n_outputs and "#" in symbols
        if is_whole and re.fullmatch(rf"[01#]{{{pla.n_inputs}}}[01#~-]*", symbols):
            return candidate
    return None


def _read_rows(pla: Pla, lines: list[tuple[int, str]]) -> None:
    """Add the rows to the PLA. A row may go on over several lines, but it ends with one."""
    width = pla.n_inputs + pla.n_outputs
    is_narrow = width <= _WRAPPING_WIDTH
    split = {number: parts for number, line in lines if (parts := _parts(line))}
    # A spreadsheet drops the leading zeros of all rows or of none.
    has_zeros = any(re.fullmatch(r"0\d+", part) for parts in split.values() for part in parts)
    pending, first_line = "", 0
    for number, parts in split.items():
        are_numbers = pending.isdigit() and "".join(parts).isdigit()
        may_be_whole = are_numbers and len(pending) != pla.n_inputs
        if is_narrow and may_be_whole and not has_zeros and len(parts) == len(split[first_line]):
            problem = (
                f"the row has {len(pending)} symbols of {width}. If a spreadsheet has dropped its "
                "leading zeros, put them back. If it goes on in the next line, join the two."
            )
            raise line_error(pla.source, first_line, problem)
        has_outputs = not pending and len(parts) == 2 and len(parts[1]) == pla.n_outputs
        first_line = first_line if pending else number
        pending += "".join(parts)
        if len(pending) >= width or (is_narrow and has_outputs):
            pla.rows.append(_row(pla, pending, first_line))
            pending = ""
    if pending:
        _row(pla, pending, first_line)


def _parts(line: str) -> list[str]:
    return list(filter(None, _SEPARATORS.split(line)))


def _row(pla: Pla, symbols: str, number: int) -> WrittenRule:
    inputs, outputs = symbols[: pla.n_inputs].translate(_TO_TERNARY), symbols[pla.n_inputs :]
    if stray := inputs.strip("01#"):
        raise line_error(pla.source, number, f"an input is 0, 1 or -, not {stray[0]!r}.")
    if stray := outputs.strip("".join(_SET_OF_SYMBOL)):
        raise line_error(pla.source, number, f"an output is 0, 1, - or ~, not {stray[0]!r}.")
    if len(outputs) != pla.n_outputs:
        problem = (
            f"the row has {len(symbols)} symbols, but .i {pla.n_inputs} and "
            f".o {pla.n_outputs} call for {pla.n_inputs + pla.n_outputs}."
        )
        if symbols.isdigit():
            problem += " A spreadsheet may have dropped leading zeros."
        raise line_error(pla.source, number, problem)
    return WrittenRule(number, inputs, outputs)
