"""What `generate`, `optimal` and `score` share: one config, its domain, and an `out=FILE`."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from knowgen.cli import terminal
from knowgen.cli.config import components, keys, overrides, params, planning
from knowgen.cli.config.composing import Composer
from knowgen.cli.config.config import Config
from knowgen.cli.config.overrides import Overrides
from knowgen.domains.base import Domain
from knowgen.errors import KnowgenError


@dataclass(frozen=True)
class Request:
    """The config and the domain that a command is asked about, and its `out` file."""

    config: Config
    domain: Domain
    out: Path | None

    @classmethod
    def of(cls, typed: Overrides, options: Namespace, reads: str | None = None) -> "Request":
        name = overrides.take(typed, "out")
        out = Path(name).expanduser() if name else None
        config = params.normalised(Composer(options.config_dir, options.config_name).one(typed))
        keys.refuse_overruled(typed, [config])
        for path in filter(None, [*planning.input_files(config).values(), reads]):
            if out and out.resolve() == Path(path).expanduser().resolve():
                raise KnowgenError(f"out={name} would overwrite a file that this command reads.")
        domain = components.build(config, "domain")
        return cls(config, domain.for_seed(params.settings_of(config).seed_of_data), out)

    def write(self, text: str) -> None:
        assert self.out is not None
        self.out.parent.mkdir(parents=True, exist_ok=True)
        self.out.write_text(text, encoding="utf-8")
        terminal.say(f"Wrote {self.out}")
