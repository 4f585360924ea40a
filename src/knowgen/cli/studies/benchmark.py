"""The runs that a benchmark may need: each learner on each concept, at each size."""

import math
import shlex
from collections.abc import Sequence
from functools import cache
from itertools import product

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from knowgen.cli import terminal
from knowgen.cli.config import catalogue, components, overrides, params
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Override, Overrides
from knowgen.cli.studies import files
from knowgen.cli.studies.added_learners import check_names, own_keys, untuned_if_no_grid
from knowgen.cli.studies.ladder import Climb
from knowgen.cli.studies.lines import configs_by_line, selected
from knowgen.domains.base import Domain
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError
from knowgen.learners.adapter import wrap
from knowgen.records import identity
from knowgen.records.benchmark import CONTROLS, PUBLISHED_SUITE, REFERENCE, Results
from knowgen.records.study import Family, Suite
from knowgen.validation import Count, Seed, checked

#: The suite sets these for each run. Typed, each takes the place of the suite's own list.
_LISTED = ("learner", "n_train", "seed")


class Benchmark:
    """A suite's `climbs`, and afterwards the `results` that they give.

    With `added` learners, the typed `learner.*` and `grid.*` settings are theirs alone. With
    `use_published`, no learner is trained on a family on which it has published runs.
    """

    def __init__(
        self,
        suite: Suite,
        added: Sequence[str],
        composer: Composer,
        presets: Overrides,
        typed: Overrides,
        *,
        use_published: bool,
    ) -> None:
        own = own_keys(added, typed)
        self._composer, self._presets, self._added = composer, presets, added
        self._typed = {key: each for key, each in typed.items() if key not in (*_LISTED, *own)}
        self._departures = [o.text for k, o in typed.items() if k not in own and _changes_runs(k)]
        self._seeds = _typed_numbers(typed, "seed", Seed) or list(range(suite.n_concepts))
        self._suite = _narrowed(suite, added, shlex.join(typed[key].text for key in own), typed)
        if "domain" in typed:
            self._keep_families(typed["domain"])
        self._domains = {family.name: self._domain(family) for family in self._suite.families}
        self._published = self._published_pairs() if use_published else set()
        self._not_installed: dict[str, str] = {}
        self.folder = self._first_config("").location.folder

        most_classes = cache(self._most_classes)
        pairs = [
            (family, learner)
            for family, learner in product(self._suite.families, self._suite.learners)
            if (family.name, learner) not in self._published
            and len(self._domains[family.name].class_names) <= most_classes(learner)
        ]
        lines = [f"{self._line(*pair)} {_sweep(self._seeds, pair[0].rows)}" for pair in pairs]
        if n_runs := len(self._seeds) * sum(len(family.rows) for family, _ in pairs):
            terminal.say(f"Checking the settings of up to {n_runs:,} runs.")
        self.climbs: list[Climb] = []
        for (family, learner), configs in zip(
            pairs, configs_by_line(lines, composer, presets, self._typed), strict=True
        ):
            self._add_climbs(family, learner, untuned_if_no_grid(configs, composer))
        if not (self.climbs or self._published):
            raise KnowgenError("None of these learners can run on any of these families.")

    def results(self) -> Results:
        return Results(
            self._suite,
            self._seeds,
            [attempt for climb in self.climbs for attempt in climb.attempts],
            self._published,
            self._added,
            self._departures,
            self._not_installed,
            [name for name, domain in self._domains.items() if domain.concept is None],
        )

    def _first_config(self, line: str) -> Config:
        typed = {key: each for key, each in self._typed.items() if key not in catalogue.COMPONENTS}
        words = overrides.parse(shlex.split(line)) | self._presets | typed
        return self._composer.sweep(words, multirun=True, optional=typed)[0]

    def _keep_families(self, domains: Override) -> None:
        families = self._suite.families
        kinds = {f.name: self._first_config(f.overrides).choices["domain"] for f in families}
        wanted = selected(domains, set(kinds.values()))
        self._suite.families = [family for family in families if kinds[family.name] in wanted]

    def _domain(self, family: Family) -> Domain:
        line = f"{self._suite.shared} {family.overrides}"
        for key in overrides.parse(shlex.split(line)).keys() & {*_LISTED, *identity.ALL_SEED_KEYS}:
            raise KnowgenError(
                f"The overrides of “{family.name}” set {key}. A suite gives that by its "
                "`learners`, `n_concepts` and `rows`."
            )
        domain: Domain = components.build(self._first_config(line), "domain")
        concept = domain.concept
        if concept is not None and not (isinstance(concept, RuleConcept) and judged_rules(concept)):
            raise KnowgenError(f"The family “{family.name}” has no known rules, and so no %[R].")
        return domain

    def _published_pairs(self) -> set[tuple[str, str]]:
        """Those that this suite would run just as the published one did."""
        theirs, ours = files.load(str(PUBLISHED_SUITE)).benchmark, self._suite
        assert theirs is not None
        if self._departures or ours.shared != theirs.shared or self._seeds[-1] >= theirs.n_concepts:
            return set()
        families = [family.name for family in ours.families if family in theirs.families]
        learners = [name for name, _ in ours.learners.items() & theirs.learners.items()]
        return set(product(families, learners))

    def _line(self, family: Family, learner: str) -> str:
        own = self._suite.learners[learner] or ""
        if learner not in self._added:
            try:
                template = SandboxedEnvironment(undefined=jinja2.StrictUndefined).from_string(own)
                own = template.render(width=self._domains[family.name].n_features)
            except jinja2.TemplateError as error:
                raise KnowgenError(f"In the suite's settings of {learner}: {error}.") from None
        return f"{self._suite.shared} {family.overrides} {shlex.quote(f'learner={learner}')} {own}"

    def _most_classes(self, learner: str) -> float:
        """Zero for a learner of the suite's whose library or program is missing."""
        if learner not in self._added and learner in catalogue.files("learner"):
            try:
                config = self._composer.one(overrides.parse([f"learner={learner}"]))
                wrap(components.build(config, "learner")).check_parameters()
            except KnowgenError as error:
                self._not_installed[learner] = str(error)
                return 0
        config = self._first_config(self._line(self._suite.families[0], learner))
        return 2 if wrap(components.build(config, "learner")).two_classes_only else math.inf

    def _add_climbs(self, family: Family, learner: str, configs: Sequence[Config]) -> None:
        if not configs:  # a typed sampler has left it out
            return
        if len(configs) != len(self._seeds) * len(family.rows):
            raise KnowgenError(
                f"A setting has several values for {learner} on “{family.name}”. A benchmark "
                "compares learners at one setting each, so only n_train and seed may vary."
            )
        values, limit = configs[0].values, self._suite.max_candidates
        grid = params.settings_of(configs[0]).grid if values["tune"] else {}
        if limit and (size := math.prod(map(len, grid.values()))) > limit:
            raise KnowgenError(
                f"The grid of {learner} has {size} candidates, and this suite allows each learner "
                f"{limit}. Give it fewer values, as in grid.{next(iter(grid))}=[A,B]."
            )
        for seed in self._seeds:
            ladder = [config for config in configs if config.values["seed"] == seed]
            self.climbs.append(Climb(family.name, learner, ladder))


def _narrowed(suite: Suite, added: Sequence[str], own: str, typed: Overrides) -> Suite:
    """The suite with the added learners, and with the typed learners and sizes."""
    check_names(added, suite.learners)
    learners = suite.learners | dict.fromkeys(added, own)
    if "learner" in typed:
        wanted = {*selected(typed["learner"], learners), *added, *CONTROLS, REFERENCE}
        learners = {name: line for name, line in learners.items() if name in wanted}
    rows = _typed_numbers(typed, "n_train", Count)
    families = [each.model_copy(update={"rows": rows or each.rows}) for each in suite.families]
    return suite.model_copy(update={"learners": learners, "families": families})


def _typed_numbers(typed: Overrides, key: str, kind: object) -> list[int]:
    return (
        sorted({checked(key, value, kind) for value in typed[key].values}) if key in typed else []
    )


def _sweep(seeds: Sequence[int], rows: Sequence[int]) -> str:
    return f"seed={','.join(map(str, seeds))} n_train={','.join(map(str, rows))}"


def _changes_runs(key: str) -> bool:
    """Whether a typed key does more than choose among the runs, or say where they go."""
    harmless = {"learner", "domain", "seed", *identity.BOOKKEEPING_KEYS} - {"time_limit"}
    return not (key in harmless or key.lstrip("~").startswith(("hydra.", "hydra/", "tracking.")))
