"""`knowgen -sc`: shell completion, by Hydra's plugins for bash, zsh and fish."""

import os
import sys
from argparse import Namespace
from itertools import pairwise

from knowgen.cli.config.composing import Composer, translating_errors
from knowgen.errors import KnowgenError

_FOLDER_FLAGS = ("-cd", "--config-dir")


def main(options: Namespace) -> int:
    """`options.request` is such as `install=bash`, or `query=bash` with the line in COMP_LINE."""
    request = options.request
    sys.argv[0] = "knowgen"  # the command that Hydra installs the completion for
    config_dir = None
    if any(word.startswith("query=") for word in request):
        _, *done, current = os.environ.get("COMP_LINE", "knowgen ").split(" ")
        if not any(done):
            print(*(command for command in options.commands if command.startswith(current)))
            return 0
        config_dir = next((b for a, b in pairwise(done) if a in _FOLDER_FLAGS), None)
        typed = [word for word in done if "=" in word and not word.startswith("-")]
        # Hydra would compose the earlier overrides, and it refuses a sweep without -m.
        typed = [word for word in typed if "," not in word and "(" not in word]
        os.environ["COMP_LINE"] = " ".join(["knowgen", *typed, current])
        if current.startswith("-"):
            return 0
    composer = Composer(config_dir)
    try:
        with translating_errors():
            composer.app.shell_completion(composer.config_name, list(request))
    except ValueError as error:
        raise KnowgenError(f'{error}. Try: eval "$(knowgen -sc install=bash)"') from None
    return 0
