"""The runs that a benchmark may need: each learner on each concept, at each size."""

import csv
import logging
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
from knowgen.cli.config.overrides import Overrides
from knowgen.cli.studies.added_learners import check_names, lacks_grid, notice_untuned, own_keys
from knowgen.cli.studies.ladder import Climb
from knowgen.cli.studies.sweep_lines import configs_by_line, selected
from knowgen.domains.base import Domain
from knowgen.domains.judged_rules import judged_rules
from knowgen.domains.rule_concept import RuleConcept
from knowgen.errors import KnowgenError, NotInstalledError, first_few
from knowgen.learners.adapter import wrap
from knowgen.records import identity
from knowgen.records.benchmark import CONTROLS, PUBLISHED_RUNS, REFERENCE, BenchmarkResults
from knowgen.records.study import Family, Suite
from knowgen.validation import Count, Seed, checked

logger = logging.getLogger(__name__)

#: The suite sets these for each run. Typed, each takes the place of the suite's own list.
_LISTED = ("learner", "n_train", "seed")
_LEARNERS_OWN = ("learner", "grid", "tune")


class Benchmark:
    """A suite's `climbs`, and afterwards the `results` that they give.

    With `added` learners, the typed `learner.*` and `grid.*` settings are theirs alone.
    """

    def __init__(
        self,
        suite: Suite,
        added: Sequence[str],
        composer: Composer,
        presets: Overrides,
        typed: Overrides,
    ) -> None:
        own = own_keys(added, typed)
        self._composer, self._presets, self._added = composer, presets, added
        self._typed = {key: each for key, each in typed.items() if key not in (*_LISTED, *own)}
        self._config = cache(self._first_config)
        self._departures = [o.text for k, o in typed.items() if k not in own and _changes_runs(k)]
        self._seeds = _typed_numbers(typed, "seed", Seed) or list(range(suite.n_concepts))
        self._suite = suite = _narrowed(suite, added, shlex.join(typed[k].text for k in own), typed)
        if "domain" in typed:
            kinds = {f.name: self._config(f.overrides).choices["domain"] for f in suite.families}
            wanted = selected(typed["domain"], set(kinds.values()))
            suite.families = [family for family in suite.families if kinds[family.name] in wanted]
        self._domains = {family.name: self._domain(family) for family in suite.families}
        for learner, line in suite.learners.items():
            if lacks_grid(self._config(self._line(suite.families[0], learner))):
                notice_untuned(learner)
                suite.learners[learner] = f"{line or ''} tune=false".strip()
        self._settings = {k: v for f in suite.families for k, v in self._hashes(f).items()}
        self._published: set[tuple[str, str]] = set()
        self._not_installed: dict[str, str] = {}
        self.folder = self._config("").location.folder

    def climbs(self, *, use_published: bool) -> list[Climb]:
        """With `use_published`, there are none where runs of the same settings are published."""
        if use_published:
            self._take_published()
        pairs = [
            (family, learner)
            for family, learner in product(self._suite.families, self._suite.learners)
            if (family.name, learner) not in self._published and self._applies(family, learner)
        ]
        if not pairs:
            if not self._published:
                raise KnowgenError("None of these learners can run on any of these families.")
            return []
        n_runs = len(self._seeds) * sum(len(family.rows) for family, _ in pairs)
        terminal.say(f"Checking the settings of up to {n_runs:,} runs.")
        lines = [f"{self._line(*pair)} {_sweep(self._seeds, pair[0].rows)}" for pair in pairs]
        sweeps = configs_by_line(lines, self._composer, self._presets, self._typed)
        climbs = []
        for (family, learner), configs in zip(pairs, sweeps, strict=True):
            if len(configs) > len(self._seeds) * len(family.rows):
                raise KnowgenError(
                    f"A setting has several values for {learner} on “{family.name}”. A benchmark "
                    "compares learners at one setting each, so only n_train and seed may vary."
                )
            for seed in self._seeds:
                ladder = [config for config in configs if config.values["seed"] == seed]
                climbs.append(Climb(family.name, learner, ladder))
        return climbs

    def results(self, climbs: Sequence[Climb]) -> BenchmarkResults:
        known = {name: each for name, each in self._domains.items() if each.concept is not None}
        return BenchmarkResults(
            suite=self._suite,
            seeds=self._seeds,
            attempts=[attempt for climb in climbs for attempt in climb.attempts],
            settings=self._settings,
            published=self._published,
            added=self._added,
            departures=self._departures,
            not_installed=self._not_installed,
            data_files=[name for name in self._domains if name not in known],
            single_concepts=[name for name, each in known.items() if not each.is_random_family],
        )

    def _first_config(self, line: str) -> Config:
        """The line's first config, under what the user typed."""
        typed = {key: each for key, each in self._typed.items() if key not in catalogue.COMPONENTS}
        words = overrides.parse(shlex.split(line)) | self._presets | typed
        return self._composer.sweep(words, multirun=True, optional=typed)[0]

    def _line(self, family: Family, learner: str) -> str:
        own = self._suite.learners[learner] or ""
        if learner not in self._added:
            try:
                template = SandboxedEnvironment(undefined=jinja2.StrictUndefined).from_string(own)
                own = template.render(width=self._domains[family.name].n_features)
            except jinja2.TemplateError as error:
                raise KnowgenError(f"In the suite's settings of {learner}: {error}.") from None
        return f"{self._suite.shared} {family.overrides} {shlex.quote(f'learner={learner}')} {own}"

    def _domain(self, family: Family) -> Domain:
        line = f"{self._suite.shared} {family.overrides}"
        for key in overrides.parse(shlex.split(line)).keys() & {*_LISTED, *identity.ALL_SEED_KEYS}:
            raise KnowgenError(
                f"The overrides of “{family.name}” set {key}. A suite gives that by its "
                "`learners`, `n_concepts` and `rows`."
            )
        domain: Domain = components.build(self._config(line), "domain")
        concept = domain.concept
        if concept is not None and not (isinstance(concept, RuleConcept) and judged_rules(concept)):
            raise KnowgenError(f"The family “{family.name}” has no known rules, and so no %[R].")
        return domain

    def _hashes(self, family: Family) -> dict[tuple[str, str], str]:
        """A hash of each learner's settings on the family, which must be on the same terms."""
        task = _deciding(self._config(f"{self._suite.shared} {family.overrides}"))
        hashes, limit = {}, self._suite.max_candidates or math.inf
        for learner in self._suite.learners:
            config = self._config(self._line(family, learner))
            settings, grid = _deciding(config), params.settings_of(config).grid
            for key, _ in settings.items() ^ task.items():
                if key.partition(".")[0] not in _LEARNERS_OWN:
                    raise KnowgenError(f"{learner} sets {key}, which all learners must share.")
            if (size := math.prod(map(len, grid.values()))) > limit:
                raise KnowgenError(
                    f"The grid of {learner} has {size} candidates, and this suite allows each "
                    f"learner {limit}. Give it fewer values, as in grid.{next(iter(grid))}=[A,B]."
                )
            ladder = {"n_train": str(family.rows)}
            hashes[family.name, learner] = identity.fingerprint(settings | ladder)[:6]
        return hashes

    def _take_published(self) -> None:
        with PUBLISHED_RUNS.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file)
            known = {(r["family"], r["learner"], r["settings"], int(r["seed"])) for r in rows}
        self._published = {
            pair
            for pair, settings in self._settings.items()
            if all((*pair, settings, seed) in known for seed in self._seeds)
        }
        others = {learner for _, learner in self._settings.keys() - self._published}
        if names := sorted(others - set(self._added)):
            logger.warning(
                f"No runs are published with these settings and seeds for {first_few(names)}, so "
                "they are trained or resumed here."
            )

    def _applies(self, family: Family, learner: str) -> bool:
        """Whether the learner is installed, and takes the family's number of classes."""
        try:
            model = wrap(components.build(self._config(self._line(family, learner)), "learner"))
            model.check_parameters()
        except NotInstalledError as error:
            if learner in self._added:
                raise
            self._not_installed[learner] = str(error)
            return False
        except ValueError:  # planning says what is wrong, in its own words
            return True
        return len(self._domains[family.name].class_names) <= 2 or not model.two_classes_only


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


def _deciding(config: Config) -> dict[str, str]:
    """The settings that decide a run's result, among which a benchmark counts the time limit."""
    config = params.normalised(config)
    logged = params.params_of(
        params.public_values(config, params.settings_of(config)), config.choices
    )
    return identity.identity(logged, concept="") | {"time_limit": logged["time_limit"]}


def _typed_numbers(typed: Overrides, key: str, kind: object) -> list[int]:
    values = typed[key].values if key in typed else ()
    return sorted({checked(key, value, kind) for value in values})


def _sweep(seeds: Sequence[int], rows: Sequence[int]) -> str:
    return f"seed={','.join(map(str, seeds))} n_train={','.join(map(str, rows))}"


def _changes_runs(key: str) -> bool:
    """Whether a typed key does more than choose among the runs, or say where they go."""
    harmless = {"learner", "domain", "seed", *identity.BOOKKEEPING_KEYS} - {"time_limit"}
    return not (key in harmless or key.lstrip("~").startswith(("hydra.", "hydra/", "tracking.")))
