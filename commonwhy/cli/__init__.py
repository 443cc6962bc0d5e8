"""The command line. Commands import what is heavy only when they run."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Any, get_type_hints

import typer

from commonwhy.cli import data, study
from commonwhy.cli.backup import backup
from commonwhy.cli.bench import bench
from commonwhy.cli.explain import choose, explain, validate
from commonwhy.cli.reproduce import reproduce
from commonwhy.cli.score import score
from commonwhy.cli.serve import password, serve
from commonwhy.cli.train import train
from commonwhy.core.errors import UserError

app = typer.Typer(
    help="Say whether a statement is against common sense, explain why, and judge explanations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (serve, explain, validate, choose, score, train, reproduce, bench, password, backup):
    app.command()(command)
app.add_typer(data.app, name="data")
app.add_typer(study.app, name="study")


def main(arguments: list[str] | None = None) -> None:
    # Python would spend a second at its exit on taking torch's and transformers' modules apart.
    atexit.register(gc.freeze)
    try:
        _refuse_repeated_files(sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="commonwhy")
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        # A full disk or a missing permission is the user's to mend too.
        where = f" ({error.filename})" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}.")


def _refuse_repeated_files(arguments: list[str]) -> None:
    """Typer would silently keep the last."""
    command: Any = typer.main.get_command(app)
    for word in arguments:
        command = getattr(command, "commands", {}).get(word, command)
    given = [word.partition("=")[0] for word in arguments]
    kinds = get_type_hints(command.callback) if command.callback else {}
    for option in command.params:
        takes_one_file = kinds.get(option.name) in (Path, Path | None)
        if takes_one_file and sum(map(given.count, option.opts)) > 1:
            raise UserError(f"{option.opts[0]} takes one path, but was given more than once.")
