"""Averaging over a setting on purpose."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from knowgen.errors import KnowgenError
from knowgen.records.identity import is_file_key
from knowgen.records.stored_run import StoredRun
from knowgen.report.analysis.selection import CONCEPT, EXPERIMENT, FILE


def without(settings: Mapping[str, str], pool: Sequence[str]) -> dict[str, str]:
    """The settings less the pooled keys, a pooled component's own keys, and what those decide."""
    dropped = set(pool)
    if _domain_keys(pool):
        dropped.add(CONCEPT)
    if CONCEPT in pool:
        dropped.add(FILE)
    families = tuple(f"{key}." for key in pool) + (("grid.",) if "learner" in pool else ())
    return {k: v for k, v in settings.items() if k not in dropped and not k.startswith(families)}


def check_concepts(
    groups: Iterable[tuple[Mapping[str, str], Sequence[StoredRun]]], pool: Sequence[str]
) -> None:
    """Refuse to pool concepts that no pooled key accounts for, such as a file's two versions.

    They cannot be kept apart: nothing says which concepts of other pooled values belong with each.
    """
    if CONCEPT in pool or not _domain_keys(pool):
        return
    concepts = defaultdict(set)
    for settings, runs in groups:
        recipe = {k: settings[k] for k in (EXPERIMENT, *_domain_keys(settings)) if k in settings}
        # Two files may share a name, and yet be two values of a pooled path.
        paths = {key: path for key, path in runs[0].params.items() if is_file_key(key)}
        recipe |= {key: paths[key] for key in paths.keys() - without(paths, pool).keys()}
        concepts[frozenset(recipe.items())].add(settings.get(CONCEPT, ""))
    clashes = [
        " and ".join(sorted(concept[:8] for concept in found))
        + " at "
        + " ".join(f"{key}={value}" for key, value in sorted(items) if key in (FILE, *pool))
        for items, found in concepts.items()
        if len(found) > 1
    ]
    if clashes:
        raise KnowgenError(
            f"Pooling over {', '.join(_domain_keys(pool))} would merge different concepts, as when "
            f"a file was edited between runs: {'; '.join(clashes)}. Select those that belong "
            f"together with {CONCEPT}=A,B, or pool over {CONCEPT} as well."
        )


def _domain_keys(keys: Iterable[str]) -> list[str]:
    return [key for key in keys if key.partition(".")[0] == "domain"]
