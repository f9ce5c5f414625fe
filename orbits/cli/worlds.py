"""Commands for writing a world: `new`, `check` and `schema`."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from orbits.cli.output import JsonOption, WorldArgument, counted, print_json, print_table, say
from orbits.errors import DoubtfulInput, InputError, plain
from orbits.files import MODELS, shown, write_output
from orbits.units import Role, Unit, WorldUnits, figure

SCHEMA_FILE = "world.schema.json"


def new(file: Annotated[Path, typer.Argument(help="The world file to write.")]) -> None:
    """Write a commented starter world."""
    write_output(file, None, (MODELS / "starter.toml").read_bytes())
    say(f"Wrote {shown(file)}. Edit it, then pass it to the check and play commands.")


def schema(
    out: Annotated[Path, typer.Option(help="Where to write it.")] = Path(SCHEMA_FILE),
) -> None:
    """Write a JSON Schema that gives editors completion in world files."""
    from orbits.world.schema import json_schema

    if out.suffix.casefold() != ".json":
        raise InputError(f"cannot write {shown(out)}: its name must end in .json")
    write_output(out, "schema", json.dumps(json_schema(), indent=2).encode())
    say(f'Wrote {shown(out)}. Make "#:schema ./{shown(out.name)}" the first line of a world file beside it.')


def check(world: WorldArgument = "lantern", as_json: JsonOption = False) -> None:
    """Validate a world and describe its bodies."""
    from orbits.world.belts import belt_parent
    from orbits.world.bodies import resolve_bodies
    from orbits.world.file import read_spec
    from orbits.world.level_summary import abridged, describe_level
    from orbits.world.summary import SHOT_SECONDS, figures_of, oddities, rail_mismatches, unit_slips

    with warnings.catch_warnings(action="ignore", category=DoubtfulInput):  # they are among the notes
        spec = read_spec(world)
    bodies = resolve_bodies(spec)
    railed, notes = spec.motion == "rails", [*unit_slips(bodies, spec), *oddities(bodies, spec)]
    rows = [asdict(figures_of(body)) for body in bodies]
    for row, body, mismatch in zip(rows, bodies, rail_mismatches(bodies)):
        felt = railed and not body.star
        row["about"] = [bodies[host].name for host in body.hosts]
        row["rail_mismatch"] = mismatch if felt else None
        row["shot_shift"] = mismatch * SHOT_SECONDS**2 / 2 if felt else None
    belts: list[dict[str, Any]] = [
        {**belt.model_dump(), "parent": belt_parent(belt, bodies).name} for belt in spec.belt
    ]
    level = [row for body in spec.body for row in describe_level(body, spec.models)]
    if as_json:
        print_json(
            {
                "name": spec.name,
                "motion": spec.motion,
                "bodies": rows,
                "belts": belts,
                "level": level,
                "opening": spec.opening and spec.opening.model_dump(),
                "notes": notes,
            }
        )
        return
    motion = "on rails" if railed else "moving freely"
    say(f"{spec.name} is valid: {counted(len(bodies), 'body', 'bodies')}, {motion}.\n")
    _print_bodies(rows, spec.units)
    if level:
        say("")
        print_table(
            ["body", "kind", "name", "site", "what"],
            (
                [row["body"], row["kind"], row["name"] or "-", _place(row), row["what"]]
                for row in abridged(level)
            ),
        )
    if (opening := spec.opening) and opening.words:
        say(f"\nIt opens on the {opening.view}, with the words: {plain(opening.words)}")
    for belt in belts:
        near, far = (spec.units.unit("distance", belt["radius"][0]).show(end) for end in belt["radius"])
        say(
            f"\n{belt['name']} is a belt of {counted(belt['count'], 'particle')} round {belt['parent']}, "
            f"from {near} to {far}, with eccentricities of {_span(belt['eccentricity'])} "
            f"and inclinations of {_span(belt['inclination'])}°."
        )
    shifted = sorted((row for row in rows if row["shot_shift"]), key=lambda row: -row["shot_shift"])
    if spec.start.toy:
        say("\nThe play and render commands use a toy of it, scaled to be walked and flown.")
    elif shifted:
        cause = "The rail correction" if spec.rail_correction else "With no rail correction, the mismatch"
        shifts = ", ".join(f"{row['shot_shift']:,.2f} m near {row['name']}" for row in shifted[:3])
        say(f"\n{cause} moves a {SHOT_SECONDS} s shot by up to {shifts}.")
    for note in notes:
        say(f"\nNote: {note}")


def _print_bodies(rows: list[dict[str, Any]], units: WorldUnits) -> None:
    def column(title: str, key: str, role: Role | None = None) -> list[str]:
        """Its heading and cells. Where the world has several units for a thing, each cell names its own."""
        values = [row[key] for row in rows]
        own = [units.unit(role, value or 0.0) if role else Unit("m/s²", 1.0) for value in values]
        used = {unit for unit, value in zip(own, values) if value} or {own[0]}
        shared = used.pop().name if len(used) == 1 else ""
        cells = [
            "-" if value is None else figure(value / unit.size) if shared else unit.show(value)
            for value, unit in zip(values, own)
        ]
        return [f"{title}{shared}".strip(), *cells]

    columns = [
        ["body", *(row["name"] for row in rows)],
        ["circles", *(_circled(row["about"]) or row["parent"] or "-" for row in rows)],
        column("radius\n", "radius", "size"),
        column("g\n", "surface_gravity"),
        column("escape\n", "escape_speed", "speed"),
        column("orbit\n", "semi_major_axis", "distance"),
        column("period\n", "period", "time"),
        column("Hill\nradius ", "hill_radius", "distance"),
        [
            "pace vs\ngravity",
            *("-" if row["pace_error"] is None else f"{row['pace_error']:+z.1%}" for row in rows),
        ],
        column("mismatch\n", "rail_mismatch"),
    ]
    headings, *cells = zip(*columns)
    print_table(headings, cells)


def _span(ends: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:g}" for end in ends))


def _place(row: dict[str, Any]) -> str:
    site, offset = (",".join(f"{part:g}" for part in row[key]) for key in ("site", "offset"))
    return f"{site} + {offset}" if any(row["offset"]) else site


def _circled(hosts: list[str]) -> str:
    return " + ".join(hosts) if len(hosts) <= 3 else f"{hosts[0]} + {len(hosts) - 1} more"
