"""Where the model applies: to systems like those that it was fitted to. Each function gives its findings as
sentences, of which the caller may want only the first."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ballistics.kernels.vector import Array
from orbits.lab.stability.forecast.census import Census, Household
from orbits.lab.stability.forecast.measures import Measures, chaotic
from orbits.lab.stability.forecast.theory import hill_ratio, mutual_hill_radii

HORIZON = 1e9
"""In orbits of the innermost planet."""
HEAVIEST = 0.03
MOST_PLANETS = 20
MOST_ECCENTRIC = 0.7
STEEPEST = 40
"""Degrees. Beyond this, Kozai-Lidov cycles trade inclination for eccentricity."""
WIDEST = 1e4
"""The outermost period over the innermost."""
CLOSEST = 2.0
"""Mutual Hill radii. Planets that are closer, and yet do not meet, share an orbit."""
COMPACT_HILL_RADII = 30
_PROGRADE_MOON, _RETROGRADE_MOON = 0.5, 0.7


def without_remote(census: Census) -> Census:
    """Drops outer bodies whose tide would take longer than the horizon to bend the orbits inside them."""
    planets = census.planets
    orbits, count = planets.elements, len(planets.masses)
    while count > 1 and orbits.eccentricity[count - 1] < 1:
        last = count - 1
        turn = (
            orbits.period[last] ** 2 / orbits.period[last - 1] * (1 - orbits.eccentricity[last] ** 2) ** 1.5
        )
        kozai_time = 8 / (15 * math.pi) * turn * planets.gm[last] / planets.masses[last]
        far = orbits.period[last] > WIDEST * orbits.period[0] or planets.masses[last] > HEAVIEST
        if not (far and kozai_time > HORIZON * orbits.period[0]):
            break
        count = last
    return Census(census.star, census.households[:count])


def second_stars(census: Census) -> Iterator[str]:
    for home in census.households:
        if home.mass > HEAVIEST and (len(census.households) > 1 or home.moons):
            yield (
                f"{home.planet.name} has {home.mass:.0%} of the mass of {census.star.name}; the forecast "
                f"covers one star, with planets of up to {HEAVIEST:.0%} of its mass."
            )


def certain_falls(census: Census) -> Iterator[str]:
    star, orbits = census.star, census.planets.elements
    for (planet, moons), period, periapsis in zip(census.households, orbits.period, orbits.periapsis):
        if not math.isfinite(period):
            yield f"{planet.name} is not bound to {star.name}."
        elif periapsis <= star.radius + planet.radius:
            yield f"The orbit of {planet.name} meets the surface of {star.name}."
        for moon in moons:
            if moon.orbit_about(planet).periapsis <= planet.radius + moon.radius:
                yield f"The orbit of {moon.name} meets the surface of {planet.name}."


def strange_planets(census: Census) -> Iterator[str]:
    names, orbits = census.names, census.planets.elements
    if len(names) > MOST_PLANETS:
        yield f"There are {len(names):,} planets; the forecast covers up to {MOST_PLANETS}."
    if (most := orbits.eccentricity.max()) > MOST_ECCENTRIC:
        yield (
            f"{names[orbits.eccentricity.argmax()]} has an eccentricity of {most:.2f}; the forecast covers "
            f"up to {MOST_ECCENTRIC}."
        )
    for first, second in itertools.combinations(range(len(names)), 2):
        if (tilt := _degrees_between(orbits.normal[first], orbits.normal[second])) > STEEPEST:
            yield (
                f"The orbits of {names[first]} and {names[second]} are {tilt:.0f}° apart; the forecast "
                f"covers up to {STEEPEST}°."
            )
    if (span := orbits.period[-1] / orbits.period[0]) > WIDEST:
        yield (
            f"{names[-1]} takes {span:,.0f} times as long to go round as {names[0]}; the forecast covers up "
            f"to {WIDEST:,.0f} times."
        )


def shared_orbits(census: Census) -> Iterator[str]:
    planets, names = census.planets, census.names
    axes = planets.elements.semi_major_axis
    for pair in np.flatnonzero(np.diff(axes) < CLOSEST * mutual_hill_radii(planets.masses, axes)):
        yield f"{names[pair]} and {names[pair + 1]} share an orbit, which the forecast does not cover."


def loose_moons(census: Census) -> Iterator[str]:
    orbits = census.planets.elements
    for home, periapsis, normal in zip(census.households, orbits.periapsis, orbits.normal):
        for finding in _loose_moons_of(home, periapsis * math.cbrt(home.mass / 3), normal):
            yield f"{finding}, and the forecast covers only moons that are plainly safe."


def _loose_moons_of(home: Household, hill_radius: float, normal: Array) -> Iterator[str]:
    planet = home.planet
    moons = sorted(home.moons, key=lambda moon: float(moon.orbit_about(planet).semi_major_axis))
    orbits = [moon.orbit_about(planet) for moon in moons]
    for moon, orbit in zip(moons, orbits):
        tilt, share = _degrees_between(orbit.normal, normal), orbit.apoapsis / hill_radius
        if share > (_PROGRADE_MOON if tilt < 90 else _RETROGRADE_MOON):
            yield f"{moon.name} goes out to {share:.2f} of the Hill radius of {planet.name}"
        if STEEPEST < tilt < 180 - STEEPEST:
            yield f"The orbit of {moon.name} is {tilt:.0f}° from that of {planet.name}"
    masses = np.array([moon.mass / planet.mass for moon in moons])
    axes = np.array([orbit.semi_major_axis for orbit in orbits])
    deficits = masses * np.sqrt(axes) * [1 - np.sqrt(1 - orbit.eccentricity**2) for orbit in orbits]
    for pair in np.flatnonzero(hill_ratio(masses, axes, deficits[:-1] + deficits[1:]) >= 1):
        yield f"The moons {moons[pair].name} and {moons[pair + 1].name} could meet"


def near_surfaces(census: Census, measures: Measures) -> Iterator[str]:
    """The model's planets were points, which fell when they came within a mutual Hill radius."""
    planets, names, radii = census.planets, census.names, census.radii
    axes, contact = planets.elements.semi_major_axis, radii[:-1] + radii[1:]
    lowest = axes[:-1] * (1 - np.maximum(measures["eccentricity"], measures["secular_eccentricity"]))
    if max(lowest[0], 0) < census.star.radius + radii[0]:
        yield f"{names[0]} may come to graze {census.star.name}; the forecast ignores sizes."
    room = np.diff(axes) * (1 - np.maximum(measures["crossing_most"], measures["crossing_secular"]))
    for pair in np.flatnonzero(contact > np.maximum(room, mutual_hill_radii(planets.masses, axes))):
        yield f"{names[pair]} and {names[pair + 1]} may come to graze; the forecast ignores sizes."


def quiet_crossings(census: Census, measures: Measures, pair: int) -> Iterator[str]:
    """As of Neptune and Pluto. Outside compact systems, too few of the model's runs were like that."""
    if measures["crossing_most"][pair] > 1 and not chaotic(measures)[pair] and not is_compact(measures):
        yield (
            f"The orbits of {census.names[pair]} and {census.names[pair + 1]} cross, yet they showed no "
            "chaos; the forecast covers that only among three to five light planets."
        )


def is_compact(measures: Measures) -> bool:
    """Whether it is like the systems against whose runs of 10⁹ orbits the chances were checked."""
    light, close = measures["mass"].max() <= 2e-4, measures["hill_spacing"].max() <= COMPACT_HILL_RADII
    level = (measures["tilt"] * (1 - 1 / measures["axis_ratio"])).max() <= 0.2
    return bool(3 <= len(measures["mass"]) + 1 <= 5 and light and close and level)


def _degrees_between(first: Array, second: Array) -> float:
    return math.degrees(math.atan2(np.linalg.norm(np.cross(first, second)), first @ second))
