"""What `check` reports: figures for each body, and things that are legal but probably unintended."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from orbits.units import G
from orbits.world.belts import belt_parent
from orbits.world.bodies import Body
from orbits.world.ellipses import eccentric_from_mean
from orbits.world.limits import excesses
from orbits.world.pairs import ellipse_points
from orbits.world.schema import OrbitSpec, WorldSpec

SHOT_SECONDS = 30
_INSTANTS = 500
_KILOMETRE_DENSITIES = (5e10, 3e14)
"""kg/m³: a billion times those of real planets and stars, and between white dwarfs' and neutron stars'."""


@dataclass(frozen=True)
class BodyFigures:
    """A figure is None where it does not apply."""

    name: str
    parent: str | None
    radius: float
    surface_gravity: float
    escape_speed: float
    semi_major_axis: float | None
    period: float | None
    kepler_period: float | None
    hill_radius: float | None
    pace_error: float | None
    """How much faster the rail runs than gravity would carry the body, as a fraction."""


def figures_of(body: Body) -> BodyFigures:
    kepler = body.kepler_rate
    return BodyFigures(
        name=body.name,
        parent=body.parent.name if body.parent else None,
        radius=body.radius,
        surface_gravity=body.surface_gravity,
        escape_speed=body.escape_speed,
        semi_major_axis=body.separation or None,
        period=body.period,
        kepler_period=math.tau / kepler if kepler else None,
        hill_radius=body.hill_radius,
        pace_error=abs(body.rail_rate) / kepler - 1 if kepler else None,
    )


def rail_mismatches(bodies: Sequence[Body]) -> list[float]:
    """For each body, the most by which its rail's acceleration differs from the pull on its centre.

    That is the rail correction near it. It is worked out here in NumPy, to answer without compiling.
    """
    longest = max(body.period or 0.0 for body in bodies)
    times = longest * np.append(0, np.random.default_rng(0).random(_INSTANTS))
    rails = np.zeros((2, len(times), len(bodies), 3))
    for body in bodies:
        rails[0, :, body.index] = body.spec.place
        if orbit := body.spec.orbit:
            e = orbit.eccentricity
            anomaly = eccentric_from_mean(math.radians(orbit.phase) + body.rail_rate * times, e)
            points = ellipse_points(orbit, anomaly)
            rails[:, :, body.index] = (
                points,
                points * -(body.rail_rate**2) / (1 - e * np.cos(anomaly[:, None])) ** 3,
            )
    positions, mismatches = np.array([body.weights for body in bodies]) @ rails
    for body in bodies:
        offsets = positions[:, [body.index]] - positions
        mismatches -= (
            offsets * body.gm / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), body.radius) ** 3
        )
    return list(map(float, np.linalg.norm(mismatches, axis=2).max(axis=0)))


def unit_slips(bodies: Sequence[Body], spec: WorldSpec) -> Iterator[str]:
    """Lengths that make sense only in a larger unit than metres. The bodies' masses give them away."""
    if not math.isclose(spec.gravitational_constant, G, rel_tol=0.01):
        return
    real = [body for body in bodies if body.gm > G * (1e26 if body.star else 1e20)]  # far beyond any toy's
    least, most = _KILOMETRE_DENSITIES
    small = [body for body in real if least < 3 * body.gm / (4 * math.pi * G * body.radius**3) < most]
    tight = [
        body
        for body in bodies
        if (parent := body.parent) in real
        and (apart := body.separation or math.dist(body.spec.place, parent.spec.place))
        and (apart < parent.radius or 0.7 < body.kepler_rate / 1000**1.5 / (abs(body.rail_rate) or 1) < 1.4)
    ]
    if small:
        example = f'radius = "{small[0].radius:.10g} km"'
        yield (
            f"{_some(small)} would be a billion times denser than rock or gas, so the lengths look like "
            f"kilometres. A bare number is metres; give each length its unit, as in {example}."
        )
    elif tight:
        yield (
            f"{_some(tight)} would orbit far too close in, so the distances look like kilometres or AU. "
            'A bare number is metres; give each distance its unit, as in "149.6e6 km" or "1 AU".'
        )


def _some(bodies: Sequence[Body]) -> str:
    return ", ".join(body.name for body in bodies[:3]) + f" and {len(bodies) - 3} more" * (len(bodies) > 3)


def oddities(bodies: Sequence[Body], spec: WorldSpec) -> Iterator[str]:
    for excess in () if spec.start.toy else excesses(bodies):
        yield f"It can be tested for stability, but nothing can stand or fly in it: {excess}."
    for body in bodies:
        if not body.star and body.gravity_radius <= body.radius + body.spec.terrain.hills:
            yield f'{body.name}: gravity_radius does not reach above its ground, so it is never "down".'
        held = body.star or (body.spec.zone and not body.gm)  # a station's own zones do that
        if not held and body.spin_rate**2 * body.radius > body.surface_gravity:
            yield f"{body.name}: it spins so fast that nothing can rest on its equator; lengthen its day."
        for target in body.spec.target:
            if math.hypot(*target.offset[:2], body.radius + target.site[2] + target.offset[2]) < body.radius:
                yield f"{body.name}: the target {target.name} is under the ground, and counts as on it."
    yield from orbit_oddities(bodies)
    for belt in spec.belt:
        parent = belt_parent(belt, bodies)
        if belt.radius[0] * (1 - belt.eccentricity[1]) <= parent.radius:
            yield f"{belt.name}: some of its particles run into {parent.name}; widen its radius."
        if parent.hill_radius is not None and belt.radius[1] > parent.hill_radius:
            yield f"{belt.name}: it reaches past the Hill radius of {parent.name}, and will lose that part."


def orbit_oddities(bodies: Sequence[Body]) -> Iterator[str]:
    for body in bodies:
        if orbit := body.spec.orbit:
            yield from _oddities_of_orbit(body, orbit, bodies)


def _oddities_of_orbit(body: Body, orbit: OrbitSpec, bodies: Sequence[Body]) -> Iterator[str]:
    hosts = [bodies[index] for index in body.hosts]
    near, far = (body.separation * (1 + sign * orbit.eccentricity) for sign in (-1, 1))
    heaviest, outermost = max(hosts, key=lambda host: host.gm), min(hosts, key=lambda host: host.index)
    if near <= body.radius + heaviest.radius:
        yield f"{body.name}: its orbit takes it into {heaviest.name}; widen orbit.radius."
    if outermost.hill_radius is not None and far > outermost.hill_radius:
        yield f"{body.name}: it leaves the Hill radius of {outermost.name}, so only its rail holds it."
    if body.host_gm == 0 and orbit.rate is None:
        remedy = "put a partner opposite it, or give orbit.period"
        yield f"{body.name}: what it circles has no mass, so only its rail holds it; {remedy}."
