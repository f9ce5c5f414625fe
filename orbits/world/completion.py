"""Orbits that a file gives in other terms, worked out as a radius and a phase.

These are an orbit by its period alone, by true anomaly or mean longitude, and a place at a Lagrange point.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from orbits.errors import InputError, plain
from orbits.world.ellipses import mean_from_true, orbit_through
from orbits.world.pairs import JacobiOrbit, jacobi_orbits
from orbits.world.problems import body_fault
from orbits.world.schema import BodySpec, OrbitSpec

LAGRANGE_LEADS = {"L1": 0.0, "L2": 0.0, "L3": 180.0, "L4": 60.0, "L5": -60.0}
"""Degrees by which each point is ahead of its body."""
_MOST_ROUNDS = 8


def complete_orbits(
    specs: Sequence[BodySpec], gms: Sequence[float], pinned: Sequence[str]
) -> tuple[list[BodySpec], list[JacobiOrbit]]:
    """For bodies that name one another exactly, parents first. One that cannot be placed is an InputError."""
    index = {spec.name: body for body, spec in enumerate(specs)}
    stated = {body: spec.orbit for body, spec in enumerate(specs) if spec.orbit}
    leaders = {body: index[orbit.of] for body, orbit in stated.items() if orbit.of}
    orbits = {body: _with_phase(orbit) for body, orbit in stated.items() if body not in leaders}
    rates = {body: abs(orbit.rate or 0.0) for body, orbit in orbits.items() if not orbit.radius}
    for body, rate in rates.items():
        hosts = stated[body].about or [specs[body].parent_name or ""]
        guess = math.cbrt((gms[body] + sum(gms[index[host]] for host in hosts)) / rate**2) or 1.0
        orbits[body] = orbits[body].model_copy(update={"radius": guess, "period": None, "speed": None})

    def followed(leader: int) -> OrbitSpec:
        return orbits.get(leader) or starting_orbit(specs, gms, leader, "Lagrange points")

    # What an orbit encloses depends on its size, and its size on the mass that it encloses.
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        trial = orbits | {
            body: followed(leader).model_copy(update={"about": None}) for body, leader in leaders.items()
        }
        riders = [specs[body].name for body in leaders]
        jacobi = jacobi_orbits(_with_orbits(specs, trial), gms, [*pinned, *riders])
        growth = {body: (jacobi[body].kepler_rate / rate) ** (2 / 3) for body, rate in rates.items()}
        for body in (body for body, factor in growth.items() if not factor):
            reason = "is needed, since neither it nor what it circles has mass"
            raise InputError(body_fault(specs[body].name, "orbit.radius", reason))
        if not rounds_left or all(abs(factor - 1) < 1e-13 for factor in growth.values()):
            break
        for body, factor in growth.items():
            orbits[body] = orbits[body].model_copy(update={"radius": orbits[body].radius * factor})
    for body in rates:
        orbits[body] = orbits[body].model_copy(
            update={"period": stated[body].period, "speed": stated[body].speed}
        )

    for body, leader in leaders.items():
        orbit, lead = followed(leader), jacobi[leader]
        if not lead.hosts:  # it is given by position and velocity
            parent = index[specs[leader].parent_name or ""]
            rate = orbit.rate or 0.0
            lead = replace(
                lead, hosts=(parent,), host_gm=gms[parent], separation=orbit.radius, kepler_rate=rate
            )
        orbits[body] = _lagrange_orbit(specs[body], orbit, lead)
        jacobi = _about_hosts_of(lead, body, orbits[body].radius, jacobi, gms)
    return _with_orbits(specs, orbits), jacobi


def starting_orbit(specs: Sequence[BodySpec], gms: Sequence[float], body: int, wish: str) -> OrbitSpec:
    """The ellipse round its parent, with its period, of a body that is given by position and velocity."""
    if not (orbit := orbit_from_state(specs, gms, body)):
        remedy = "give it a parent and an orbit"
        raise InputError(
            f'body "{plain(specs[body].name)}" goes round nothing, so it cannot have {wish}; {remedy}'
        )
    gm = gms[body] + next(gm for gm, one in zip(gms, specs) if one.name == specs[body].parent_name)
    return orbit.model_copy(update={"period": math.tau * math.sqrt(orbit.radius**3 / gm)})


def orbit_from_state(specs: Sequence[BodySpec], gms: Sequence[float], body: int) -> OrbitSpec | None:
    """None unless both it and its parent are given by position, and it is bound."""
    spec = specs[body]
    parent = next((other for other, one in enumerate(specs) if one.name == spec.parent_name), None)
    if parent is None or spec.orbit or specs[parent].orbit:
        return None
    velocity = np.subtract(spec.velocity or [0.0] * 3, specs[parent].velocity or [0.0] * 3)
    return orbit_through(np.subtract(spec.place, specs[parent].place), velocity, gms[body] + gms[parent])


def _with_orbits(specs: Sequence[BodySpec], orbits: dict[int, OrbitSpec]) -> list[BodySpec]:
    return [
        spec if orbits.get(body) is spec.orbit else spec.model_copy(update={"orbit": orbits[body]})
        for body, spec in enumerate(specs)
    ]


def _with_phase(orbit: OrbitSpec) -> OrbitSpec:
    if orbit.true_anomaly is not None:
        phase = math.degrees(mean_from_true(math.radians(orbit.true_anomaly), orbit.eccentricity))
    elif orbit.mean_longitude is not None:
        phase = orbit.mean_longitude - orbit.node - orbit.periapsis
    else:
        return orbit
    return orbit.model_copy(update={"phase": phase, "true_anomaly": None, "mean_longitude": None})


def _lagrange_orbit(spec: BodySpec, followed: OrbitSpec, lead: JacobiOrbit) -> OrbitSpec:
    """The points keep their place in the figure of the two bodies, even as an ellipse stretches it."""
    assert spec.orbit and spec.orbit.at
    point, rate = spec.orbit.at, lead.kepler_rate if followed.rate is None else followed.rate
    if not lead.host_gm or (point in ("L1", "L2") and not lead.group_gm):
        reason = f'there is no {point} unless "{plain(spec.orbit.of or "")}" and what it circles have mass'
        raise InputError(body_fault(spec.name, "orbit.at", f"{reason}; give them some"))
    keys = {
        "radius": lead.separation * lagrange_distance(point, lead.group_gm / (lead.host_gm + lead.group_gm)),
        "periapsis": followed.periapsis + LAGRANGE_LEADS[point] * math.copysign(1, rate),
        "speed": math.degrees(rate),
    }
    shared = {key: getattr(followed, key) for key in ("eccentricity", "inclination", "node", "phase")}
    return spec.orbit.model_copy(update=keys | shared)


def lagrange_distance(point: str, share: float) -> float:
    """From the primary, in separations, where the secondary has this share of their mass."""
    if point in ("L4", "L5"):
        return 1.0
    # On the line through them, the outward force rises steadily from one body to the next.
    low, high = {"L1": (0.0, 1.0), "L2": (1.0, 3.0), "L3": (-2.0, 0.0)}[point]
    while low < (x := (low + high) / 2) < high:
        outward = x - share - (1 - share) / (x * abs(x)) - share / ((x - 1) * abs(x - 1))
        low, high = (x, high) if outward < 0 else (low, x)
    return abs(x)


def _about_hosts_of(
    lead: JacobiOrbit, body: int, radius: float, jacobi: list[JacobiOrbit], gms: Sequence[float]
) -> list[JacobiOrbit]:
    """Move a rail, and all that it carries, from its body's parent to the centre that `lead` circles."""
    weights = [jacobi[host].weights for host in lead.hosts]
    centre = np.average(weights, axis=0, weights=[gms[host] for host in lead.hosts])
    shift = centre - jacobi[jacobi[body].hosts[0]].weights
    moved = [replace(orbit, weights=orbit.weights + orbit.weights[body] * shift) for orbit in jacobi]
    moved[body] = replace(
        moved[body], hosts=lead.hosts, host_gm=lead.host_gm, separation=radius, kepler_rate=lead.kepler_rate
    )
    return moved
