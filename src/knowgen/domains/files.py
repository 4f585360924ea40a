"""The user's own concept, from a file or a list of rules."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from knowgen.domains import planted_files
from knowgen.domains.data import DEFAULT_TEST_SHARE
from knowgen.domains.limits import Irrelevant, Resolution, check_size
from knowgen.domains.planted import PlantedDomain
from knowgen.domains.recipes import remembers_recipe
from knowgen.domains.rule_domain import RuleDomain
from knowgen.errors import KnowgenError, first_few, shortened
from knowgen.formats.concept_file import ConceptFile, read_concept
from knowgen.formats.data.options import ColumnKeys, DecimalMark, ReadOptions
from knowgen.formats.if_then_notation.statements import is_if_then
from knowgen.formats.labels import class_name, natural_order, notice_spellings
from knowgen.formats.line_errors import line_error
from knowgen.formats.printed_models.reader import is_printed_model
from knowgen.formats.symbol_notation.rule_table import DATA_HINT
from knowgen.formats.textfile import FilePath, read_text
from knowgen.rules import algebra
from knowgen.rules.building import whole_space
from knowgen.rules.conditions import Conditions, Floats, Mask
from knowgen.rules.schema import Schema
from knowgen.validation import Flag, Real, validated

logger = logging.getLogger(__name__)

MAX_CONCEPT_BYTES = 32 * 2**20
#: Enough for the most rules that a concept may have, if a PLA wraps them.
MAX_CONCEPT_LINES = 400_000
_DRAWS_FOR_GAPS = 10_000
_FILLED_LINE = re.compile(r"\w.*")


class _Written(NamedTuple):
    """The rules of a concept, by class name."""

    conditions: Conditions
    labels: list[str]
    default: str | None
    ordered: bool


@remembers_recipe
@validated("domain.")
def from_rules(
    path: Any = None,
    rules: Any = None,
    output: Any = None,
    default_class: Any = None,
    n_irrelevant: Irrelevant = 0,
    resolution: Resolution = 10,
    ordered: Flag = False,
    partial: Flag = False,
    inputs: Any = None,
    test_share: Annotated[Real, Field(gt=0, lt=1)] = DEFAULT_TEST_SHARE,
    ignore: ColumnKeys | None = None,
    nominal: ColumnKeys | None = None,
    header: Flag | None = None,
    decimal: DecimalMark | None = None,
) -> RuleDomain | PlantedDomain:
    """The concept in a file (`if ... then`, the paper's notation, CSV or PLA), or in a list.

    Parameters
    ----------
    path, rules
        The file, or a list of its lines.
    output
        Which of a PLA's outputs, by name or by position from 0.
    default_class
        The class of the inputs that no rule covers. Without one they are outside the domain.
    n_irrelevant
        Further attributes, on the right, that do not affect the class.
    resolution
        The number of points along each real attribute in the grid that SIS walks.
    ordered
        Whether the first rule that matches an input decides its class.
    partial
        Whether a table of some single inputs is the whole concept, and not a sample of data.
    inputs
        A data file or a DataFrame, whose rows are then the only inputs. Its columns are the
        attributes, unless the rules declare theirs.
    test_share, ignore, nominal, header, decimal
        With `inputs`, as for `from_data`. The last four apply to a file.

    Returns
    -------
    Domain

    >>> from_rules(rules=["11#:yes"], default_class="no").niche_names
    ('11#:yes', 'else no')
    """
    text, source, name = _text(path, rules)
    if len(_FILLED_LINE.findall(text)) > MAX_CONCEPT_LINES:
        raise KnowgenError(
            f"{source} has more than the limit of {MAX_CONCEPT_LINES:,} lines. {DATA_HINT}"
        )
    reading = ReadOptions("domain", None, ignore, nominal, header, decimal)
    _check_planting(inputs, n_irrelevant, test_share, reading)
    file, cells = _read(text, source, output, inputs, reading)
    file = file._replace(n_unordered=0) if ordered else file
    name = f"{name}-{file.output}" if file.output else name
    written = _written(file, default_class, source)
    options = {"resolution": resolution, "n_irrelevant": n_irrelevant}
    domain = _domain(name, file.schema, written, options)
    may_hide_rules = cells is None and domain.concept.has_else
    if may_hide_rules and (is_empty := domain.concept.niches.is_empty).any():
        written = _without_empty_niches(written, is_empty, file, source)
        domain = _domain(name, file.schema, written, options)
    has_used_default = written.default is not None
    if _ends_in_true(written, file.schema):
        *labels, last = written.labels
        written = _Written(written.conditions[:-1], labels, last, ordered=True)
        domain = _domain(name, file.schema, written, options)
    if len(domain.class_names) < 2:
        raise KnowgenError(
            f"{source} has fewer than two classes. Add rules of another class, or name the class "
            "of the inputs that no rule covers with domain.default_class."
        )
    if default_class is not None and (not has_used_default or _has_own_else(file)):
        logger.warning(f"domain.default_class has no effect: {source} covers every input.")
    notice_spellings(list(domain.class_names), "classes", source)
    if cells is not None:
        return PlantedDomain(domain, cells, planted_files.name_of(inputs), test_share)
    if written.default is None:
        _check_gaps(domain, file, source, partial)
    return domain


def _check_planting(inputs: Any, n_irrelevant: int, test_share: float, how: ReadOptions) -> None:
    if inputs is None and test_share != DEFAULT_TEST_SHARE:
        raise KnowgenError("domain.test_share has no effect without domain.inputs.")
    if how != ReadOptions() and (inputs is None or hasattr(inputs, "columns")):
        raise KnowgenError("domain.ignore, nominal, header and decimal need domain.inputs=FILE.")
    if inputs is not None and n_irrelevant:
        raise KnowgenError(
            "domain.n_irrelevant cannot add to the rows of domain.inputs. Add columns to the file."
        )


def _read(
    text: str, source: str, output: Any, inputs: Any, reading: ReadOptions
) -> tuple[ConceptFile, Floats | None]:
    """The concept as it is written, and the cells of the rows that it is planted in."""
    if inputs is not None and (is_printed_model(text) or is_if_then(text)):
        return planted_files.read_in_words(text, source, inputs, reading)
    file = read_concept(text, source, output, lambda *size: check_size(source, *size))
    return file, None if inputs is None else planted_files.read_cells(inputs, file.schema, reading)


def _domain(name: str, schema: Schema, written: _Written, options: dict[str, Any]) -> RuleDomain:
    conditions, labels, default, ordered = written
    class_names = sorted({*labels, labels[0] if default is None else default}, key=natural_order)
    index_of = {label: index for index, label in enumerate(class_names)}
    return RuleDomain(
        name,
        schema,
        conditions,
        [index_of[label] for label in labels],
        class_names,
        default=None if default is None else index_of[default],
        ordered=ordered and len(labels) > 1,
        **options,
    )


def _text(path: FilePath | None, rules: Sequence[str] | None) -> tuple[str, str, str]:
    """The concept's text, what messages call it, and its name."""
    if (path is None) == (rules is None):
        raise KnowgenError(
            "domain=rules needs either domain.path=FILE or a list in domain.rules, and not both."
        )
    if path is not None:
        return read_text(str(path), MAX_CONCEPT_BYTES), str(path), Path(str(path)).stem
    listed = rules if isinstance(rules, Sequence) and not isinstance(rules, str) else [rules]
    for position, rule in enumerate(listed, start=1):
        if not isinstance(rule, str):
            raise KnowgenError(
                f"Rule {position} of domain.rules arrived as {rule!r}, not as text. Put each rule "
                "in quotes: YAML reads 10001:1 as a number, and ##01:1 as a comment."
            )
    return "\n".join(map(str, listed)), "domain.rules", "rules"


def _written(file: ConceptFile, default_class: int | str | None, source: str) -> _Written:
    defaults = [] if file.default is None else [file.default]
    labels = _one_spelling([rule.label for rule in file.rules] + defaults, source)
    default = labels.pop() if defaults else None
    _refuse_conflict(file, labels, source)
    written = _Written(file.conditions, labels, default, file.n_unordered < len(labels))
    if file.notation == "pla":
        written = _spelled_out(written, file, source)
    if written.default is None and default_class is not None:
        return written._replace(default=_as_spelled(default_class, written.labels))
    return written


def _ends_in_true(written: _Written, schema: Schema) -> bool:
    """Whether a list's last rule has no conditions, and so is its default."""
    is_open_list = written.ordered and written.default is None and len(written.labels) > 1
    return is_open_list and not written.conditions[-1:].constrained(schema).any()


def _has_own_else(file: ConceptFile) -> bool:
    return file.default is not None and file.notation != "pla"


def _spelled_out(written: _Written, file: ConceptFile, source: str) -> _Written:
    """A PLA is a truth table, and the zeros that it leaves unsaid are no default rule."""
    conditions, labels, default, ordered = written
    stated = conditions
    if ordered:
        conditions, rows = algebra.unordered(conditions, labels, file.schema, source)
        labels = [labels[row] for row in rows]
    if file.dont_cares is not None:  # as in Espresso, they override the other rows
        stated = stated.followed_by(file.dont_cares)
        conditions, rows = algebra.without(conditions, file.dont_cares, file.schema, source)
        labels = [labels[row] for row in rows]
    if default is not None:
        rest = algebra.uncovered(stated, file.schema, source)
        conditions, labels = conditions.followed_by(rest), labels + [default] * len(rest)
    if not labels:
        raise KnowgenError(f"{source} gives no input a class.")
    return _Written(conditions, labels, None, False)


def _without_empty_niches(
    written: _Written, is_empty: Mask, file: ConceptFile, source: str
) -> _Written:
    conditions, labels, default, ordered = written
    others = [row for row, label in enumerate(labels) if label != default]
    if not ordered and is_empty[-1] and 0 < len(others) < len(labels):
        # Rules of the default's own class cover the rest, and say no more than it does.
        return _Written(conditions[np.array(others)], [labels[r] for r in others], default, False)
    reached = np.flatnonzero(~is_empty[: len(labels)])
    lines = [rule.number for rule in file.rules]
    if ordered and (hidden := sorted(set(lines) - {lines[row] for row in reached})):
        logger.warning(
            f"{source}, line {first_few(hidden)}: the rule is left out, since no input was found "
            "that earlier rules leave to it."
        )
    default = None if is_empty[len(labels) :].any() else default
    return _Written(conditions[reached], [labels[row] for row in reached], default, ordered)


def _refuse_conflict(file: ConceptFile, labels: list[str], source: str) -> None:
    schema, conditions = file.schema, file.conditions[: file.n_unordered]
    if not len(conditions):
        return
    if conflict := algebra.first_conflict(conditions, labels[: len(conditions)], schema, source):
        earlier, later = (file.rules[row] for row in conflict)
        shared = conditions[np.array(conflict[:1])].intersect(conditions[np.array(conflict[1:])])
        if file.notation == "words":
            names, [inputs] = ["the rule", "the one"], shared.as_concept().to_text(schema)
            advice = "start the later ones with `else if`"
        else:
            names = [f"{shortened(r.condition.strip())}:{r.label}" for r in (later, earlier)]
            [inputs], advice = shared.to_strings(), "add domain.ordered=true"
        problem = (
            f"{names[0]} conflicts with {names[1]} on line {earlier.number}. Both cover "
            f"{shortened(inputs, 200)}, and rules of different classes must not overlap. If the "
            f"first rule that matches should decide, {advice}."
        )
        raise line_error(source, later.number, problem)


def _check_gaps(domain: RuleDomain, file: ConceptFile, source: str, partial: bool) -> None:
    schema, pieces = file.schema, domain.concept.pieces
    if pieces is None:
        draws = np.zeros(_DRAWS_FOR_GAPS, dtype=np.intp)
        X = whole_space(domain.schema).draw(draws, np.random.default_rng(0))
        if (is_covered := domain.classify(X) >= 0).all():
            return
        extent = f"about {100 * is_covered.mean():.4g}% of the inputs"
    elif schema.is_discrete:
        n_possible = math.prod(schema.n_values.tolist())
        n_copies = math.prod(domain.schema.n_values.tolist()) // n_possible  # by irrelevant bits
        if (n_covered := (domain.n_inputs or 0) // n_copies) == n_possible:
            return
        extent = f"{_count(n_covered)} of the {_count(n_possible)} inputs"
    else:
        log_shares = pieces.pieces.log_sizes() - whole_space(domain.schema).log_sizes()
        if (share := np.exp2(log_shares).sum()) > 1 - 1e-9:
            return
        extent = f"{100 * share:.4g}% of the space"
    is_table = schema.is_discrete and not file.conditions.log_sizes().any()
    if is_table and file.default is None and not partial:
        raise KnowgenError(
            f"{source} lists {extent} one by one, so it looks like a sample of data, and a model "
            "would be tested on its own training rows. To learn from it, use domain=data or "
            "sampler=file. If it is a concept, domain.default_class=NAME gives the other inputs a "
            "class, and domain.partial=true says that they do not occur."
        )
    if file.notation != "pla" and not partial:
        logger.warning(
            f"{source} covers {extent}. The rest are never sampled or tested, and [O] may "
            "generalise over them, so it can differ from these rules. domain.default_class=NAME "
            "gives them a class."
        )


def _count(number: int) -> str:
    return f"{number:,}" if number < 10**15 else f"2^{math.log2(number):.6g}"


def _one_spelling(labels: list[str], source: str) -> list[str]:
    """Class names that differ only in letter case are one class, spelled as it first was."""
    first: dict[str, str] = {}
    respelled = [
        f"{label!r} as {spelling!r}"
        for label in dict.fromkeys(labels)
        if (spelling := first.setdefault(label.casefold(), label)) != label
    ]
    if respelled:
        logger.warning(f"{source}: reading the class {first_few(respelled)}.")
    return [first[label.casefold()] for label in labels]


def _as_spelled(default_class: int | str, labels: Sequence[str]) -> str:
    name = class_name(str(default_class))
    if not name or "\n" in name:
        raise KnowgenError(f"domain.default_class={default_class!r} is not a class name.")
    return next((label for label in labels if label.casefold() == name.casefold()), name)
