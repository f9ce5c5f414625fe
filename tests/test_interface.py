"""Whatever cases/interface.txt lists must keep working. Lines are added to it, and never changed."""

import inspect
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import ballistics.batch
import orbits
from orbits.cli import commands

LINES = (Path(__file__).parent / "cases" / "interface.txt").read_text(encoding="utf-8").splitlines()
PACKAGES = [ballistics, ballistics.batch, orbits, orbits.nbody, orbits.lab]


def listed(mark):
    return dict(line.split(mark, 1) for line in LINES if mark in line)


def breakage(old, function):
    """`old` is as in a call: names, `*` before those that are keywords only, and `=` after optional ones."""
    by_place, _, by_name = (part.replace(",", " ").split() for part in old.partition("*"))
    new = inspect.signature(function)
    new = new.replace(parameters=[one for name, one in new.parameters.items() if name != "self"])
    names = [word.rstrip("=") for word in by_place]
    try:
        new.bind(**{word: None for word in by_place + by_name if not word.endswith("=")})
        bound = new.bind(*names, **{word.rstrip("="): None for word in by_name})
    except TypeError as error:
        return str(error)
    return next((f"{name} has moved" for name in names if bound.arguments.get(name) != name), None)


def flags(command):
    return {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}


def test_every_listed_call_still_fits():
    found = {name: breakage(old[:-1], pkgutil.resolve_name(name)) for name, old in listed("(").items()}
    assert {name: reason for name, reason in found.items() if reason} == {}


@pytest.mark.parametrize(
    ("function", "fits"),
    [
        (lambda a, b=1, d=2, *, c=3, e=4: None, True),
        (lambda a, d=2, b=1, *, c=3: None, False),
        (lambda a, b, *, c=3: None, False),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=3, e: None, False),
    ],
)
def test_what_counts_as_a_break(function, fits):
    assert (breakage("a, b=, *, c=", function) is None) == fits


def test_every_listed_member_is_still_there():
    # Those that are set when an object is made, other tests use.
    for name, members in listed(": ").items():
        kind = pkgutil.resolve_name(name)
        fields = {field for base in kind.__mro__ for field in inspect.get_annotations(base)}
        assert set(members.split()) <= {*dir(kind), *fields}, name


def test_the_list_has_every_public_name_and_flag_and_no_others():
    names = {f"{package.__name__}.{name}" for package in PACKAGES for name in package.__all__}
    names = {name for name in names if not inspect.ismodule(pkgutil.resolve_name(name))}
    assert names <= {line.split("(")[0].split(":")[0] for line in LINES}
    offered = typer.main.get_command(commands).commands
    assert {name: set(line.split()) for name, line in listed(" takes ").items()} == {
        name: flags(command) for name, command in offered.items()
    }


def test_subpackages_need_no_import_of_their_own_and_load_only_when_used():
    script = "import sys, orbits; assert 'numba' not in sys.modules; orbits.lab; orbits.nbody.integrate"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
