"""The config files on offer: the shipped ones, and those in the user's own folder."""

from pathlib import Path

from knowgen.errors import KnowgenError, NotInstalledError
from knowgen.records.defaults import CONF as CONF

COMPONENTS = ("domain", "sampler", "learner")
GROUPS = (*COMPONENTS, "experiment")
#: The keys under which objects are made, and files and code are named.
BUILT = (*COMPONENTS, "drift")


def files(group: str, config_dir: str | None = None) -> dict[str, Path]:
    folders = [Path(config_dir), CONF] if config_dir else [CONF]
    found = {file.stem: file for folder in folders for file in (folder / group).glob("*.yaml")}
    return dict(sorted(found.items()))


def missing_extra(wanted: str, extra: str) -> KnowgenError:
    return NotInstalledError(
        f"{wanted} needs the extra knowgen[{extra}]. In knowgen's checkout, run: "
        f"pip install '.[{extra}]'"
    )


def refuse_ambiguous(group: str, name: str, config_dir: str | None) -> None:
    """Refuse a choice that names both a file of the user's and a shipped one, which would win."""
    if config_dir is None:
        return
    own, shipped = (Path(folder, group, f"{name}.yaml") for folder in (config_dir, CONF))
    if own.exists() and shipped.exists() and not own.samefile(shipped):
        raise KnowgenError(f"{own} has the name of a built-in {group}. Rename it.")
