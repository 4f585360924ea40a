"""Learned rules held against a file's rows, which needs no concept."""

from __future__ import annotations

import base64
import csv
import io
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knowgen.bits import Inputs, PackedBits
from knowgen.domains.data import DataDomain
from knowgen.domains.dataset import Dataset
from knowgen.formats.csv_writer import table_csv
from knowgen.rules.conditions.base import Block
from knowgen.rules.ruleset import Rules
from knowgen.rules.schema import Schema
from knowgen.scoring.rule_text import rule_names

#: rule_rows.csv holds no more of a model's rules, and of a file's rows.
MOST_RULES, MOST_ROWS = 200, 10_000


def audit_tables(domain: DataDomain, rules: Rules, test: Dataset, rules_csv: str) -> dict[str, str]:
    """rules.csv with `test_rows` and `test_precision`, and rule_rows.csv."""
    n_rows, n_agreeing = count_rows(rules, domain.schema, test)
    n_right = np.where(rules.denies_action, n_rows - n_agreeing, n_agreeing)
    added = list(zip(n_rows.tolist(), n_right.tolist(), strict=True))
    # A model with no rules has one line, for its default class.
    added = added or [(len(test), int(np.count_nonzero(test.y == rules.fallback)))]
    header, *lines = csv.reader(io.StringIO(rules_csv))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow([*header, "test_rows", "test_precision"])
    for line, (n, right) in zip(lines, added, strict=False):
        writer.writerow([*line, n, right / n if n else None])
    return {
        "rules.csv": out.getvalue(),
        "rule_rows.csv": _rule_rows_csv(domain, rules, n_rows, n_right),
    }


def count_rows(
    rules: Rules, schema: Schema, rows: Dataset
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each rule, the rows that it covers, and those of them that have its class."""
    n_rows, n_agreeing = np.zeros((2, len(rules)), dtype=np.int64)
    for chosen, at, covers in _cover_blocks(rules, schema, rows.X):
        n_rows[chosen] += covers.sum(axis=1)
        n_agreeing[chosen] += (covers & (rules.action[chosen, None] == rows.y[at])).sum(axis=1)
    return n_rows, n_agreeing


def _cover_blocks(rules: Rules, schema: Schema, X: Inputs) -> Iterator[Block]:
    """The rows that match each rule, have every cell that it tests and, in a list, reach it.

    Learners treat a missing cell in different ways, so a row that one may stop does not go on.
    """
    is_missing = None if isinstance(X, PackedBits) else np.isnan(X)
    is_tested = rules.conditions.constrained(schema)
    for chosen, at, covers in rules.conditions.match_blocks(X):
        if rules.ordered:
            covers = covers & (covers.cumsum(axis=0) == 1)
        if is_missing is not None and is_missing[at].any():
            covers = covers & ~(is_tested[chosen] @ is_missing[at].T)
        yield chosen, at, covers


def _rule_rows_csv(
    domain: DataDomain, rules: Rules, n_test: NDArray[np.int64], n_right: NDArray[np.int64]
) -> str:
    """The rules that cover most of the file, each with those rows as compressed bits."""
    rows = domain.rows
    # The seed is fixed, so that every run on this file takes the same rows.
    X = rows.X[np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS])]
    covered = np.zeros((len(rules), len(X)), dtype=bool)
    for chosen, at, covers in _cover_blocks(rules, domain.schema, X):
        covered[np.ix_(chosen, at)] = covers
    sizes = covered.sum(axis=1)
    eligible = np.flatnonzero((sizes > 0) & ~rules.denies_action)
    weights = sizes if rules.fitness is None else rules.fitness
    kept = np.sort(eligible[np.argsort(-weights[eligible], kind="stable")[:MOST_RULES]])
    bits = np.packbits(covered[kept], axis=1)
    return table_csv(
        {
            "rule": rule_names(domain, rules[kept]),
            "action": [domain.class_names[action] for action in rules.action[kept]],
            "share": (sizes[kept] / len(X)).tolist(),
            "test_rows": n_test[kept].tolist(),
            "test_right": n_right[kept].tolist(),
            "is_whole": [int(len(kept) == len(eligible) and len(X) == len(rows))] * len(kept),
            "rows": [base64.b64encode(zlib.compress(row.tobytes())).decode() for row in bits],
        }
    )
