"""`knowgen generate`: the training set that `run` would use, as a file."""

from argparse import Namespace

from knowgen.cli import terminal
from knowgen.cli.commands.one_config import Request
from knowgen.cli.config import components, overrides, params
from knowgen.formats.data.writer import write_dataset
from knowgen.run import training_set


def main(options: Namespace) -> int:
    typed = overrides.parse(options.overrides)
    request = Request.of(typed, options)
    config, domain = request.config, request.domain
    data = training_set(domain, components.build(config, "sampler"), params.settings_of(config))
    write_dataset(data.X, data.y, domain.schema, domain.class_names, domain.name, request.out)
    if request.out:
        terminal.say(f"Wrote {len(data):,} rows of {domain.name} to {request.out}")
    return 0
