"""Which runs have the same settings as others, but were computed by other code."""

from knowgen.records.source import BUILT_IN_PACKAGES
from knowgen.records.stored_run import OWN_CODE_TAG, SOURCE_TAG, VERSION_TAG, StoredRun

#: The keys that `versions` may give.
OWN_CODE, VERSION = "own_code", "knowgen_version"
DEFAULT_CLASS = "a default class, and each rule of a list, now count as one rule"

_COMPONENTS = ("domain", "sampler", "learner")
_SCALED = ("KNeighborsClassifier", "MLPClassifier", "PerceptronClassifier", "LogisticRegression")


def versions(run: StoredRun) -> dict[str, str]:
    """What must be equal, besides their settings, for runs to be averaged.

    That is the version of the user's own code, and knowgen's where a correction bears on the run.
    """
    found = {VERSION: run.tags[VERSION_TAG]} if corrections(run) else {}
    own_code = run.tags.get(OWN_CODE_TAG)
    packages = {target.partition(".")[0] for target in _targets(run) if target}
    if is_version_0_1(run) and not packages.issubset(BUILT_IN_PACKAGES):
        own_code = run.tags.get(SOURCE_TAG)  # which had one fingerprint for all code
    return found | ({OWN_CODE: own_code[:8]} if own_code else {})


def corrections(run: StoredRun) -> list[str]:
    """The changes to knowgen since the run was stored that may give it other numbers today."""
    if not is_version_0_1(run):
        return []
    domain, sampler, learner = (target.rpartition(".")[2] for target in _targets(run))
    is_file = domain == "from_data" or sampler == "FromFile"
    # An `else` in a file does not show here, but it gives the concept another fingerprint.
    has_default_or_order = (
        run.params.get("domain.default_class", "None") != "None"
        or run.params.get("domain.ordered") == "true"
    )
    applies = {
        "a file's identifier columns are now left out, its rows are shuffled, and copies of a "
        "row stay on one side of a split": is_file,
        "real columns are now standardised for this learner": (
            learner in _SCALED and (is_file or domain == "from_rules")
        ),
        "RIPPER now learns the rarer class": learner == "RIPPER",
        "a rule list is now fitted alike whatever its classes are called": (
            learner == "GreedyRuleListClassifier"
        ),
        DEFAULT_CLASS: domain == "from_rules" and has_default_or_order,
        "%[R] no longer depends on which of several minimum covers is found": (
            run.metrics.get("optimal_unique") == 0
        ),
        "an estimate of %[R] now draws more inputs for rules near a threshold": (
            run.metrics.get("recovered_exact") == 0
        ),
    }
    return [reason for reason, is_so in applies.items() if is_so]


def is_version_0_1(run: StoredRun) -> bool:
    """Whether release 1 or 2 stored the run, both of which were version 0.1.0."""
    return run.tags.get(VERSION_TAG, "").startswith("0.1.")


def _targets(run: StoredRun) -> list[str]:
    return [run.params.get(f"{part}._target_", "") for part in _COMPONENTS]
