"""What `check` reports: figures for each body, and things that are legal but probably unintended."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from orbits.world.bodies import Body
from orbits.world.limits import excesses


@dataclass(frozen=True)
class BodyFigures:
    """A figure is None where it does not apply."""

    name: str
    parent: str | None
    radius: float
    surface_gravity: float
    escape_speed: float
    period: float | None
    kepler_period: float | None
    hill_radius: float | None
    pace_error: float | None
    """How much faster the rail runs than gravity would carry the body, as a fraction."""
    rail_mismatch: float | None
    """The rail's acceleration less the parent's pull, in m/s² at the mean distance."""


def figures_of(body: Body) -> BodyFigures:
    orbit, kepler = body.spec.orbit, body.kepler_rate
    return BodyFigures(
        name=body.name,
        parent=body.parent.name if body.parent else None,
        radius=body.radius,
        surface_gravity=body.surface_gravity,
        escape_speed=body.escape_speed,
        period=body.period,
        kepler_period=math.tau / kepler if kepler else None,
        hill_radius=body.hill_radius,
        pace_error=abs(body.rail_rate) / kepler - 1 if kepler else None,
        rail_mismatch=(body.rail_rate**2 - kepler**2) * orbit.radius if orbit else None,
    )


def oddities(bodies: Sequence[Body]) -> Iterator[str]:
    for excess in excesses(bodies):
        yield f"It can be tested for stability, but nothing can stand or fly in it: {excess}."
    for body in bodies:
        if not body.star and body.gravity_radius <= body.radius + body.spec.terrain.hills:
            yield f'{body.name}: gravity_radius does not reach above its ground, so it is never "down".'
        if not body.star and body.spin_rate**2 * body.radius > body.surface_gravity:
            yield f"{body.name}: it spins so fast that nothing can rest on its equator; lengthen its day."
        orbit, parent = body.spec.orbit, body.parent
        if orbit is None or parent is None:
            continue
        if orbit.radius * (1 - orbit.eccentricity) <= body.radius + parent.radius:
            yield f"{body.name}: its orbit takes it into {parent.name}; widen orbit.radius."
        if parent.hill_radius is not None and orbit.radius * (1 + orbit.eccentricity) > parent.hill_radius:
            yield f"{body.name}: it leaves the Hill radius of {parent.name}, so only its rail holds it."
