"""The command line: it parses, calls and prints.

Commands import the heavy packages inside their bodies, so that `--help` and a bad file answer at once.
"""

import sys

import typer

from orbits.cli import aim, play, render, replay, stability, sweep, trial, tune, worlds
from orbits.cli.output import BAD_INPUT, complain
from orbits.errors import InputError

commands = typer.Typer(
    help="A toy solar system to walk, fly, throw across and test for stability.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
commands.command()(play.play)
commands.command()(render.render)
commands.command()(worlds.new)
commands.command()(worlds.check)
commands.command()(worlds.schema)
commands.command()(aim.aim)
commands.command()(trial.trial)
commands.command()(stability.stability)
commands.command()(sweep.sweep)
commands.command()(tune.tune)
commands.command()(replay.replay)


def run(arguments: list[str]) -> None:
    """Run one command, and exit with its status."""
    try:
        commands(arguments or ["play"])
    except (InputError, OSError) as error:
        complain(str(error))
        sys.exit(BAD_INPUT)
