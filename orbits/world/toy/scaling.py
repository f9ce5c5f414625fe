"""Shrinking a world.

Every GM is multiplied by one factor and every orbit by another, so the toy moves exactly as the original
does, on a faster clock. Only the bodies' own sizes and spins are chosen freely.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from orbits.errors import InputError, plain
from orbits.units import G
from orbits.world.bodies import Body, resolve_bodies
from orbits.world.completion import orbit_from_state
from orbits.world.ellipses import Floats, axes_of, orientation_keys
from orbits.world.names import NameIndex
from orbits.world.pairs import HEAVY_MASS
from orbits.world.schema import WorldSpec
from orbits.world.stars import SUN_GM, equilibrium_temperature
from orbits.world.toy.scenery import EARTH_GM, TEMPERATE, is_real_size, scenery_keys

HOME_RADIUS = 75.0
HOME_GRAVITY = 9.5
MOST_GRAVITY = 14.0
LEAST_RADIUS = 10.0
MOST_STAR_PULL = 6.0
"""m/s² on any planet. The autopilot keeps out of twice that."""
CLEARANCE = 3.0
"""Between centres, in summed radii."""
LEAST_HILL_RADIUS = 4.0
"""In the body's radii, so that tides are slight on the ground."""
SHORTEST_HOME_YEAR = 400.0
STAR_SIZE = 0.045
"""The angular radius of a sun in the sky of home, unless the real one is larger."""
SUNSET_COAST = {"latitude": -66, "longitude": 16}
"""On a locked planet the sun never moves, so one starts where it hangs low ahead."""
LOCKED_WITHIN = 30 * 86400
"""Seconds. Tides lock a real planet whose year is shorter."""


@dataclass(frozen=True)
class Toy:
    keys: dict[str, Any]
    """As in a world file."""
    home: str
    length_scale: float
    time_scale: float
    """Seconds in the toy for each one in the original."""


def toy_of(spec: WorldSpec) -> Toy:
    spec = _on_rails(spec)
    bodies = resolve_bodies(spec)
    warmth = _warmth(bodies)
    home = _home(spec, bodies, warmth)
    mass_scale = HOME_GRAVITY * HOME_RADIUS**2 / home.gm
    radii = [0.0 if body.star else _ground_radius(body.gm * mass_scale) for body in bodies]
    length_scale = max(
        _least_length_scales(bodies, home, radii, mass_scale), default=HOME_RADIUS / home.radius
    )
    time_scale = math.sqrt(length_scale**3 / mass_scale)
    for star in (body for body in bodies if body.star):
        radii[star.index] = _rounded(length_scale * _star_radius(star, home, bodies), 3)
    plane, written = _plane(bodies, home), {body.name: body for body in spec.body}
    tables = []
    for body, radius, kelvin in zip(bodies, radii, warmth):
        gm, own = body.gm * mass_scale, written[body.name]
        table = own.model_dump(exclude_unset=True, exclude_none=True, exclude=_REPLACED)
        table |= {"radius": radius, "gm": _rounded(gm)}
        if own.orbit and own.orbit.at:
            table["orbit"] = own.orbit.model_dump()
        elif own.orbit:
            table["orbit"] = _orbit_keys(body, plane, length_scale)
            if own.orbit.radius and own.orbit.rate is not None:  # a rail with a pace of its own
                table["orbit"]["speed"] = _rounded(math.degrees(own.orbit.rate) / time_scale)
        for key, scale in (("position", length_scale), ("velocity", length_scale / time_scale)):
            if vector := getattr(own, key):
                table[key] = [_rounded(part * scale, 13) for part in vector]
        if not body.star:
            table |= _spin_keys(body, radius, gm)
            table["gravity_radius"] = _rounded(2.5 * radius, 3)
        tables.append(table | scenery_keys(body, radius, kelvin, len(bodies)))

    keys = spec.model_dump(
        exclude_unset=True, include={"name", "motion", "rail_correction", "opening", "belt", "projectile"}
    )
    for belt in keys.get("belt", []):
        belt["radius"] = [_rounded(end * length_scale) for end in belt["radius"]]
    if spec.opening and spec.opening.map_distance:
        keys["opening"]["map_distance"] = _rounded(spec.opening.map_distance * length_scale, 3)
    place = spec.start.model_dump(exclude_unset=True, exclude_none=True, include={"latitude", "longitude"})
    if not place and tables[home.index].get("day") == "locked" and home is _planet_of(home):
        place = SUNSET_COAST
        tables[home.index]["look"].pop("poles", None)
    keys |= {"start": {"body": home.name, **place}, "body": tables}
    return Toy(keys, home.name, length_scale, time_scale)


_REPLACED = {
    *("radius", "mass", "gm", "surface_gravity", "gravity_scale", "gravity_radius", "error"),
    *("day", "orbit", "position", "velocity", "terrain", "air", "look", "props"),
}


def _on_rails(spec: WorldSpec) -> WorldSpec:
    """Light bodies that circle their parents get the ellipses that they start on. Other worlds stay free."""
    if spec.motion == "rails":
        return spec
    bodies = resolve_bodies(spec)
    specs, gms = [body.spec for body in bodies], [body.gm for body in bodies]
    changes: dict[str, dict[str, Any]] = {bodies[0].name: {"position": None, "velocity": None}}
    for body in (body for body in bodies[1:] if not body.spec.orbit):
        orbit = orbit_from_state(specs, gms, body.index)
        if not (orbit and body.parent and body.gm < HEAVY_MASS * body.parent.gm):
            return spec
        centre = body.parent
        for other in (other for other in bodies if other.parent is centre and other.gm > body.gm):
            reach = math.dist(other.spec.place, centre.spec.place) * math.cbrt(other.gm / (3 * centre.gm))
            if math.dist(body.spec.place, other.spec.place) < reach:
                return spec  # it is really that one's moon
        changes[body.name] = {"orbit": orbit, "position": None, "velocity": None}
    if len(changes) == 1:
        return spec
    railed = [body.model_copy(update=changes.get(body.name, {})) for body in spec.body]
    return spec.model_copy(update={"motion": "rails", "body": railed})


def _planet_of(body: Body) -> Body:
    """Itself, unless it is a moon."""
    while body.parent and body.parent.parent and not body.parent.star:
        body = body.parent
    return body


def _distance_out(body: Body) -> float:
    planet = _planet_of(body)
    return planet.separation or math.dist(
        planet.spec.place, planet.parent.spec.place if planet.parent else (0, 0, 0)
    )


def _warmth(bodies: Sequence[Body]) -> list[float]:
    """Each body's temperature in kelvin. Without a real star, the middle planet counts as temperate."""
    distances = [_distance_out(body) for body in bodies]
    middle = float(np.median([far for body, far in zip(bodies, distances) if far and not body.star] or [1.0]))
    warmth = []
    for body, distance in zip(bodies, distances):
        planet = _planet_of(body)
        hosts = [bodies[host] for host in planet.hosts] or [planet.parent or planet]
        sun = max(hosts, key=lambda host: host.gm)
        if distance and sun.star and sun.gm > 0.01 * SUN_GM:
            warmth.append(equilibrium_temperature(sun.gm / G, sun.radius, distance))
        else:
            warmth.append(TEMPERATE * math.sqrt(middle / (distance or middle)))
    return warmth


def _home(spec: WorldSpec, bodies: Sequence[Body], warmth: list[float]) -> Body:
    grounds = [body for body in bodies if body.gm and not body.star]
    if not grounds:
        raise InputError(
            f"{plain(spec.name or '')} has no planet or moon with mass, so a toy would have "
            "nothing to stand on; give one a mass"
        )
    chosen = NameIndex(body.name for body in bodies).find(spec.start.body or "")

    def strangeness(body: Body) -> tuple[bool, float]:
        weight = body.gm / EARTH_GM if is_real_size(body) else body.surface_gravity / HOME_GRAVITY or 1.0
        unlike = 4 * abs(math.log(warmth[body.index] / TEMPERATE)) + abs(math.log(weight)) / 2
        return body.name != chosen, unlike

    return min(grounds, key=strangeness)


def _ground_radius(gm: float) -> float:
    """Heavier bodies are both larger and stronger, up to what a jetpack lifts."""
    gravity = min(HOME_GRAVITY * (gm / (HOME_GRAVITY * HOME_RADIUS**2)) ** 0.3, MOST_GRAVITY)
    return max(_rounded(math.sqrt(gm / gravity), 3), LEAST_RADIUS) if gravity else LEAST_RADIUS


def _approaches(bodies: Sequence[Body]) -> Iterator[tuple[Body, Body, float]]:
    """Pairs, and how near they come: each body to its hosts, and those given by position as they start."""
    for body in bodies:
        if orbit := body.spec.orbit:
            for host in body.hosts:
                yield body, bodies[host], body.separation * (1 - orbit.eccentricity)
            if orbit.at in ("L1", "L2"):
                leader = next(other for other in bodies if other.name == orbit.of)
                gap = abs(body.separation - leader.separation) * (1 - orbit.eccentricity)
                yield body, leader, gap or body.separation
    for one, other in itertools.combinations((body for body in bodies if not body.spec.orbit), 2):
        yield one, other, math.dist(one.spec.place, other.spec.place)


def _least_length_scales(
    bodies: Sequence[Body], home: Body, radii: list[float], mass_scale: float
) -> Iterator[float]:
    for one, other, distance in _approaches(bodies):
        yield CLEARANCE * (radii[one.index] + radii[other.index] or HOME_RADIUS) / distance
        if one.star != other.star:
            yield math.sqrt((one if one.star else other).gm * mass_scale / MOST_STAR_PULL) / distance
        light, heavy = sorted((one, other), key=lambda body: body.gm)
        if radii[light.index] > LEAST_RADIUS:
            yield LEAST_HILL_RADIUS * radii[light.index] / (distance * math.cbrt(light.gm / (3 * heavy.gm)))
    if year := _planet_of(home).period:
        yield math.cbrt(mass_scale * (SHORTEST_HOME_YEAR / year) ** 2)


def _star_radius(star: Body, home: Body, bodies: Sequence[Body]) -> float:
    """In the original's lengths: large in the sky, and well clear of all that circle it."""
    largest = max(body.radius for body in bodies if body.star)
    wanted = max(star.radius, STAR_SIZE * _distance_out(home) * math.sqrt(star.radius / largest))
    return min([wanted, *(distance / 5 for *pair, distance in _approaches(bodies) if star in pair)])


def _plane(bodies: Sequence[Body], home: Body) -> Floats:
    """Axes in which home's orbit lies flat, if it is far from that, as one seen edge-on from Earth is."""
    orbit = _planet_of(home).spec.orbit
    if orbit and sum(not body.spec.orbit for body in bodies) == 1 and axes_of(orbit)[2, 2] < 0.9:
        return axes_of(orbit)
    return np.eye(3)


def _orbit_keys(body: Body, plane: Floats, length_scale: float) -> dict[str, Any]:
    orbit = body.spec.orbit
    assert orbit
    major, _, normal = axes_of(orbit) @ plane.T
    angles = orientation_keys(major, normal) | {"phase": orbit.phase % 360}
    keys: dict[str, Any] = {"radius": _rounded(orbit.radius * length_scale)}
    keys |= {"eccentricity": _rounded(orbit.eccentricity), "about": orbit.about}
    keys |= {key: round(angle, 6) % 360 for key, angle in angles.items()}
    return {key: value for key, value in keys.items() if value}


def _spin_keys(body: Body, radius: float, gm: float) -> dict[str, Any]:
    """A real day, on the toy's clock, would throw everything off the ground."""
    close = is_real_size(body) and (body.period or math.inf) < LOCKED_WITHIN
    if body.spec.day == "locked" or (body.spec.day is None and close):
        return {"day": "locked"}
    if not gm:
        return {}
    gentle = math.tau * math.sqrt(radius**3 / (0.02 * gm))
    return {"day": math.copysign(_rounded(max(240 + body.seed % 160, gentle), 2), body.spin_rate)}


def _rounded(value: float, digits: int = 9) -> float:
    return float(f"{value:.{digits}g}")
