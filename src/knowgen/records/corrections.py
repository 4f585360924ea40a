"""Which runs of an earlier version would get other numbers today, and why."""

from knowgen.records.stored_run import VERSION_TAG, StoredRun

_SCALED = ("KNeighborsClassifier", "MLPClassifier", "PerceptronClassifier", "LogisticRegression")


def corrections(run: StoredRun) -> list[str]:
    """The changes since the run was stored that bear on it. It is not averaged with later runs."""
    if not run.tags.get(VERSION_TAG, "").startswith("0.1."):
        return []
    domain, sampler, learner = (
        run.params.get(f"{part}._target_", "").rpartition(".")[2]
        for part in ("domain", "sampler", "learner")
    )
    is_file = domain == "from_data" or sampler == "FromFile"
    applies = {
        "a file's rows are now shuffled, and copies of a row stay on one side of a split": is_file,
        "real columns are now standardised for this learner": (
            learner in _SCALED and (is_file or domain == "from_rules")
        ),
        "RIPPER now learns the rarer class": learner == "RIPPER",
        "a default class, and each rule of a list, now count as one rule": domain == "from_rules",
        "%[R] no longer depends on which of several minimum covers is found": (
            run.metrics.get("optimal_unique") == 0
        ),
        "an estimate of %[R] now draws more inputs for rules near a threshold": (
            run.metrics.get("recovered_exact") == 0
        ),
    }
    return [reason for reason, is_so in applies.items() if is_so]
