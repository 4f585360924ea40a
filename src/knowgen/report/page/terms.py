"""The field's terms, explained for a reader who has only the report."""

import re

#: For each term, the pattern that shows that a report uses it, and its meaning.
_TERMS = {
    "[B]": (
        r"\[[BO]\]",
        "A smallest set of maximally general rules that gives every input its class. It spells a "
        "default class out, often into hundreds of rules.",
    ),
    "01#:1": (
        r"\b[01]+#*:\S|#[01]*:\S",
        "A rule over bits: a condition, in which # matches either value, and then its class.",
    ),
    "%[R]": (
        r"\[R\]",
        "The share of the concept's rules that the model's answers follow, which can be measured "
        "for any learner. A default class counts as one rule. "
        "A rule is recovered if the model gives its class on nearly all of its inputs, and each of "
        "its conditions matters to the model. It is overgeneral if the model obeys it but ignores "
        "a condition, and broken if the model does not obey it.",
    ),
    "supported": (
        r"supported",
        "A rule is supported by training rows that hold a row which only this rule covers and, for "
        "each of its conditions, a row of another class that breaks that condition alone.",
    ),
    "%[B]": (r"%\[B\]", "The share of [B] that is written, exactly, among the model's own rules."),
    "precision": (r"precision \(%\)", "The share of the model's rules that are the concept's."),
    "%[O]": (
        r"\[O\]",
        "The share of the optimal population, [O], that is written among the model's rules. [O] is "
        "[B] with the rules that say where a class is wrong, which only XCS and its kin keep.",
    ),
    "strict %[O]": (
        r"strict %\[O\]",
        "%[O] among experienced rules that predict the right payoff, and not just any.",
    ),
    "payoff": (
        r"payoff",
        "The reward that a rule predicts for its class: 1000 where that class is right, and 0 "
        "where it is wrong.",
    ),
    "exact accuracy": (r"exact accuracy", "Accuracy over all of the concept's inputs."),
    "Bayes accuracy": (r"Bayes", "The highest accuracy that any model can expect."),
    "trial": (r"\btrials?\b", "One training example presented to a learner that trains in steps."),
    "data seed": (
        r"data seed",
        "The seed that draws the data. Runs with one data seed share their rows, so they are "
        "averaged before an interval or a test.",
    ),
    "ris": (
        r"(?i)\bris\b",
        "A sampler that draws inputs at random, from the concept's distribution.",
    ),
    "rrs": (r"(?i)\brrs\b", "A sampler that draws a rule at random, and then one of its inputs."),
    "sis": (r"(?i)\bsis\b", "A sampler that lists every input in turn, rule by rule."),
    "srs": (r"(?i)\bsrs\b", "A sampler that takes the rules in turn, and draws one input of each."),
    "xcs": (r"(?i)\bxcs\b", "A learning classifier system that evolves rules from payoffs."),
    "ucs": (r"(?i)\bucs\b", "A learning classifier system that evolves rules from class labels."),
}


def terms_in(text: str) -> dict[str, str]:
    return {term: meaning for term, (used, meaning) in _TERMS.items() if re.search(used, text)}
