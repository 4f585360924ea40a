"""Class labels and nominal values: their spelling, their order, and which one a text names."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

from knowgen.errors import KnowgenError, first_few
from knowgen.formats.formula_escaping import plain_text
from knowgen.formats.line_errors import excerpt
from knowgen.formats.numbers import parse_number
from knowgen.rules.schema import Attribute

logger = logging.getLogger(__name__)

TRUTH_VALUES = {"false": "0", "true": "1"}
#: What a header may call the column of classes.
CLASS_TITLE = re.compile(r"class(es)?|label|action|target|category|output([ _]?\d+)?", re.I)

_WHOLE_FLOAT = re.compile(r"(-?\d+)(?:[.,]0+)?(?:[eE]\+?0+)?")


def class_name(text: str) -> str:
    """A class as it is known: a data frame's `1.0` is the class `1`."""
    whole = _WHOLE_FLOAT.fullmatch(text.strip())
    return whole[1] if whole else unicodedata.normalize("NFC", text.strip())


def position_of(name: str, names: Sequence[str]) -> int | None:
    """The position of the name, or else of the only one that differs from it in letter case.

    >>> position_of("RED", ["red", "blue"]), position_of("RED", ["red", "Red"])
    (0, None)
    """
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def class_before_remark(label: str, labels: Container[str]) -> str | None:
    """The start of a label if the rest looks like a count or a remark, among the given labels.

    >>> [class_before_remark(label, ["ripe"]) for label in ("raw - 9 cases", "ripe 80%", "ripe 2")]
    ['raw', 'ripe', None]
    """
    for gap in re.finditer(r"\s+", label):
        head, rest = label[: gap.start()], label[gap.end() :]
        follows_class = head in labels and re.match(r"[-–—]+ |[\d.]+(?:%|/|\s+\w)", rest)
        is_count = re.fullmatch(r"[-–—]+ +[\d.]+(?:%.*| +\w.*)|[\[(][\d\s.,/]+[\])]", rest)
        if follows_class or (is_count and not head[-1].isdigit()):  # unlike `18 - 24 years`
            return head
    return None


def class_index(text: str, class_names: Sequence[str]) -> int:
    """The class that the text names, in any letter case, as `1.0` for `1`, or as `True`."""
    key = _value_key(text.replace(",", "."))
    for matches in (
        [plain_text(text) == name for name in class_names],
        [text == name for name in class_names],
        [text.casefold() == name.casefold() for name in class_names],
        [isinstance(key, float) and key == _value_key(name) for name in class_names],
    ):
        if matches.count(True) == 1:
            return matches.index(True)
    raise KnowgenError(
        f"{excerpt(text)} is not a class of the domain, which has: {first_few(class_names, 20)}."
    )


def notice_spellings(names: Iterable[str], what: str, source: str) -> None:
    """Give notice of two names that differ only in letter case or a final full stop."""
    first: dict[str, str] = {}
    for name in sorted(names):
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".\0")
        if first.setdefault(key, name) != name:
            logger.warning(
                f"{source}: {excerpt(first[key])} and {excerpt(name)} are read as different "
                f"{what}. If they are one, spell them alike."
            )
            return


def value_index(text: str, attribute: Attribute) -> int:
    """The value that the text names, in any letter case, as `1.0` for `1`, or as `True`."""
    if text not in attribute.values:
        key = _value_key(text)
        matches = [at for at, value in enumerate(attribute.values) if _value_key(value) == key]
        if len(matches) == 1:
            return matches[0]
    return attribute.index(text)


def _value_key(text: str) -> str | float:
    word = class_name(TRUTH_VALUES.get(text.casefold(), text)).casefold()
    return word if (number := parse_number(word)) is None else number


def natural_order(name: str) -> tuple[float, list[str]]:
    """A sort key: numbers by value, then words, in which `class2` comes before `class10`."""
    value = float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else float("inf")
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
    return value, [padded, name]
