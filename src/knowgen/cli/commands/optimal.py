"""`knowgen optimal`: the domain's [O], as CSV."""

from argparse import Namespace

from knowgen.cli import terminal
from knowgen.cli.commands.one_config import Request
from knowgen.cli.config import overrides
from knowgen.domains.planted import PlantedDomain
from knowgen.errors import KnowgenError
from knowgen.formats.csv_writer import optimal_csv


def main(options: Namespace) -> int:
    request = Request.of(overrides.parse(options.overrides), options)
    domain = request.domain
    if isinstance(domain, PlantedDomain):
        raise KnowgenError("[O] is over every possible input, so leave domain.inputs out.")
    if (optimal := domain.optimal) is None:
        has_rules = domain.concept is not None and domain.concept.rules is not None
        reason = "finding it is past the budget" if has_rules else "it is not made of rules"
        raise KnowgenError(f"{domain.name} has no exact [O]: {reason}.")
    table = optimal_csv(optimal, domain.class_names, domain.schema)
    if request.out:
        request.write(table)
    else:
        terminal.say(table.rstrip("\n"), is_result=True)
    uniqueness = "the only minimum cover" if optimal.unique else "one of several minimum covers"
    terminal.say(f"[O] of {domain.name} has {optimal.size:,} rules. This is {uniqueness}.")
    return 0
