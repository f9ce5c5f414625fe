"""The `aim` command."""

import itertools
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from orbits.cli.output import (
    NO,
    JsonOption,
    PlotOption,
    WorldArgument,
    complain,
    drawable,
    print_json,
    print_table,
    progress_bar,
    say,
)
from orbits.errors import InputError, plain
from orbits.files import require_writable, shown, write_output

if TYPE_CHECKING:
    from orbits.aiming.ends import MovingPoint
    from orbits.aiming.sites import SiteShot, Throws
    from orbits.world.site import Site
    from orbits.world.world import World

SITE = "BODY:LAT,LON[,HEIGHT]"
MOTION = "EAST,NORTH,UP"
LONGEST_MAP = 1e10
PRINTED_MISS = 0.01
"""Metres by which a shot may miss for being made from its printed figures."""
FlightTimeOption = Annotated[
    float | None, typer.Option(metavar="T", help="The longest flight; by default it suits the ends' orbits.")
]


def _tabular(path: Path | None) -> Path | None:
    if path:
        require_writable(path, "ranges")
    return path


def _quantity(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _picture(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FILE", callback=drawable, help=text)


def aim(
    origin: Annotated[
        str,
        typer.Option("--from", metavar=SITE, help="Degrees, and metres above the ground; or BODY:TARGET."),
    ],
    target: Annotated[str, typer.Option("--to", metavar=SITE, help="On the same body or another.")],
    max_speed: Annotated[str | None, _quantity("S", "The fastest launch, in m/s over the ground.")] = None,
    world: WorldArgument = "lantern",
    speed: Annotated[str | None, _quantity("S", "Exactly this speed, in place of --max-speed.")] = None,
    at: Annotated[str, _quantity("T", "The launch time, in seconds.")] = "0",
    max_flight_time: Annotated[
        str | None, _quantity("T", "The longest flight; by default it suits the ends' orbits.")
    ] = None,
    kind: Annotated[
        str, typer.Option(help="What is thrown: point, arrow, ball, or a projectile of the world's own.")
    ] = "point",
    from_velocity: Annotated[
        str | None, _quantity(MOTION, "The shooter moves, in m/s over the ground.")
    ] = None,
    to_velocity: Annotated[str | None, _quantity(MOTION, "The target moves, in a straight line.")] = None,
    via: Annotated[str | None, typer.Option(metavar="BODY", help="Swing past this body on the way.")] = None,
    prefer: Annotated[
        Literal["forgiving"] | None, typer.Option(help="Only the shot that bears the worst aim.")
    ] = None,
    hit_radius: Annotated[
        str | None, _quantity("M", "How near a hit passes: 0.5, or a named target's radius.")
    ] = None,
    plot: PlotOption = None,
    footprint: Annotated[Path | None, _picture("--footprint", "Draw where a shaky hand's shots go.")] = None,
    shake: Annotated[str, _quantity("ANGLE", "That hand's error of aim, in degrees.")] = "0.5",
    shake_speed: Annotated[float, _quantity("PERCENT", "Its error of speed.")] = 1.0,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", callback=_tabular, help="Write a range table as CSV.")
    ] = None,
    map_file: Annotated[
        Path | None, _picture("--map", "Draw the speed needed, by launch time and flight time.")
    ] = None,
    map_span: Annotated[str | None, _quantity("T", "Seconds of launch time for the map to cover.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Solve a throw between two sites, or say why there is none and when there will be."""
    from orbits.arguments import number
    from orbits.units import Dimension, parse_quantity
    from orbits.world.file import read_playable_spec

    def given(option: str, text: str | None, dimension: Dimension) -> float | None:
        return None if text is None else parse_quantity(option, text, dimension)

    spec, span = read_playable_spec(world), given("--map-span", map_span, Dimension.TIME)
    span = None if span is None else number("--map-span", span, 1e-3, LONGEST_MAP)
    angle = number("--shake", parse_quantity("--shake", shake, Dimension.ANGLE), 0, 90)
    share = number("--shake-speed", shake_speed, 0, 100) / 100
    _require_apart({"--plot": plot, "--map": map_file, "--footprint": footprint, "--table": table})

    from orbits.aiming import sites as aiming
    from orbits.aiming.range_table import range_table
    from orbits.world.world import World

    loaded = World(spec)
    if (speed is None) == (max_speed is None) and (speed or not loaded.kind(kind).muzzle_speed):
        raise InputError("give either --max-speed, the fastest launch, or --speed, the exact one")
    with progress_bar("Searching"):
        throws = aiming.aim(
            loaded,
            _place(loaded, "--from", origin, from_velocity),
            _place(loaded, "--to", target, to_velocity),
            time=given("--at", at, Dimension.TIME),
            max_speed=given("--max-speed", max_speed, Dimension.SPEED),
            speed=given("--speed", speed, Dimension.SPEED),
            max_flight_time=given("--max-flight-time", max_flight_time, Dimension.TIME),
            kind=kind,
            via=via,
            prefer=prefer,
            hit_radius=given("--hit-radius", hit_radius, Dimension.LENGTH),
        )
        shots = list(throws) or list(filter(None, [throws.next_window]))
    if as_json:
        print_json(_as_dict(throws))
    else:
        _print_throws(throws)
    if plot or footprint:
        _draw_shots(throws, shots, plot, footprint, (angle, share))
    if map_file:
        _draw_map(throws, shots, map_file, span)
    if table:
        with progress_bar("Tabulating") as progress:
            write_output(table, "ranges", range_table(throws, progress))
    raise typer.Exit(0 if throws else NO)


def _require_apart(files: dict[str, Path | None]) -> None:
    named = [(option, path) for option, path in files.items() if path]
    for (first, path), (second, other) in itertools.combinations(named, 2):
        if path.resolve() == other.resolve():
            raise InputError(f"{first} and {second} cannot both be written to {shown(path)}")


def _place(world: "World", option: str, text: str, velocity: str | None) -> "Site | MovingPoint":
    from orbits.aiming.ends import MovingPoint
    from orbits.units import Dimension, parse_quantity

    site = parse_site(option, text, world)
    if velocity is None:
        return site
    if len(parts := _figures(velocity)) != 3:
        raise InputError(f'{option}-velocity must be {MOTION}, such as 3,-1.5,0, not "{plain(velocity)}"')
    east, north, up = (parse_quantity(f"{option}-velocity", part, Dimension.SPEED) for part in parts)
    motion = [east * e + north * n + up * u for e, n, u in zip(site.east, site.north, site.up)]
    return MovingPoint(world.point_in_body(site), motion, site.body)


def _figures(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("°", "").split(",")


def parse_site(option: str, text: str, world: "World | None" = None) -> "Site":
    """Given a world, it may also be one of its named targets."""
    from orbits.world.names import name_key
    from orbits.world.site import Site

    body, _, figures = text.rpartition(":")
    try:
        values = [float(part) for part in _figures(figures)]
    except ValueError:
        values = []
    try:
        if body.strip() and len(values) in (2, 3):
            return Site(body.strip(), *values)
        if world:
            # Either name may hold a colon.
            splits = [
                (text[:at].strip(), text[at + 1 :].strip()) for at in range(len(text)) if text[at] == ":"
            ]
            names = {name_key(each.name) for each in world.bodies if each.spec.target}
            named = next((split for split in splits if name_key(split[0]) in names), None)
            # Too few or too many figures are a slip in a site, unless a target is really called that.
            if named and (not values or _has_target(world, *named)):
                return world.target(*named)
            if body.strip() and figures.strip()[:1].isalpha():
                return world.target(body.strip(), figures.strip())
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    raise InputError(
        f'{option} must be {SITE}, such as Meadow:15,-42.5,2, or BODY:TARGET, not "{plain(text)}"'
    )


def _has_target(world: "World", body: str, name: str) -> bool:
    return any(target.name == name for target in world.body(body).spec.target)


def _as_dict(throws: "Throws") -> dict[str, Any]:
    return {
        "reachable": bool(throws),
        "shots": [_shot_dict(shot) for shot in throws],
        "reason": throws.reason or None,
        "needed_speed": throws.needed_speed,
        "blocked_by": throws.blocked_by,
        "max_flight_time": throws.max_flight_time,
        "next_window": _shot_dict(throws.next_window) if throws.next_window else None,
    }


def _shot_dict(shot: "SiteShot") -> dict[str, Any]:
    return {
        "launch_time": shot.launch_time,
        "azimuth_deg": shot.azimuth_deg,
        "elevation_deg": shot.elevation_deg,
        "speed": shot.speed,
        "flight_time": shot.time,
        "velocity": shot.velocity.tolist(),
        "impact": shot.impact.tolist(),
        "forgiveness": {key: None if math.isinf(x) else x for key, x in asdict(shot.forgiveness).items()},
    }


def _print_throws(throws: "Throws") -> None:
    from orbits.aiming.windows import changes_with_time

    if throws:
        count = "1 clear shot" if len(throws) == 1 else f"{len(throws)} clear shots"
        say(f"{count} at t = {throws.launch_time:.15g} s.")
        _print_forgiveness(throws)
        say()
        _print_shots(throws)
        return
    say(f"No shot of up to {throws.max_flight_time:g} s at t = {throws.launch_time:.15g} s; {throws.reason}.")
    if window := throws.next_window:
        wait = window.launch_time - throws.launch_time
        say(f"The next launch window is at t = {window.launch_time:.15g} s, in {wait:.4g} s.\n")
        _print_shots([window])
    elif changes_with_time(throws.request, throws.request.problem(throws.launch_time)):
        say("No later launch window was found at that speed.")


def _print_shots(shots: Sequence["SiteShot"]) -> None:
    # Half of the last place, in the speed and in both angles.
    worst = max(0.5 * shot.sensitivity * (1.0 + 2.0 * math.radians(shot.speed)) for shot in shots)
    places = math.ceil(math.log10(max(worst / PRINTED_MISS, 1e6)))
    launches = [[f"{x:.{places}f}" for x in (s.azimuth_deg, s.elevation_deg, s.speed)] for s in shots]
    rows = ([str(row + 1), *launches[row], f"{shot.time:.3f}"] for row, shot in enumerate(shots))
    print_table(["shot", "azimuth °", "elevation °", "speed m/s", "flight time s"], rows)


def _print_forgiveness(shots: Sequence["SiteShot"]) -> None:
    for number, shot in enumerate(shots, 1):
        bears = shot.forgiveness
        timing = "at any time" if math.isinf(bears.delay) else f"or {bears.delay:.2g} s"
        say(
            f"Shot {number} still comes within {bears.hit_radius:g} m if off by {bears.angle_deg:.2g}°, "
            f"or {bears.speed:.2g} m/s, {timing}."
        )


def _draw_shots(
    throws: "Throws",
    shots: Sequence["SiteShot"],
    plot: Path | None,
    footprint: Path | None,
    shake: tuple[float, float],
) -> None:
    from orbits.lab.aim_plots import flight_figure, footprint_figure
    from orbits.lab.plots import save_figure

    if not shots:
        for path in filter(None, (plot, footprint)):
            complain(f"There is no flight to draw, so {shown(path)} was not written.")
        return
    if plot:
        save_figure(flight_figure(throws.request, shots), plot)
    if footprint:
        save_figure(footprint_figure(throws.request, shots, *shake), footprint)


def _draw_map(throws: "Throws", shots: Sequence["SiteShot"], path: Path, span: float | None) -> None:
    from orbits.aiming.windows import map_speeds, natural_span
    from orbits.lab.plots import save_figure
    from orbits.lab.window_plot import map_figure

    request, start = throws.request, throws.launch_time
    span = span or max([natural_span(request, start), *(1.3 * (shot.launch_time - start) for shot in shots)])
    with progress_bar("Mapping") as progress:
        speeds = map_speeds(request, start, span, progress)
    save_figure(map_figure(request, speeds, [s for s in shots if s.launch_time <= start + span]), path)
