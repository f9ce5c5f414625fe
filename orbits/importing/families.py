"""Who circles whom, where the source leaves that to be seen."""

import math
import re
from dataclasses import replace

from orbits.errors import InputError, plain
from orbits.importing.listing import ORBIT_VALUES, POSITION, VELOCITY, Entry, Listing
from orbits.units import G
from orbits.world.names import NameIndex, exact_key, name_key
from orbits.world.schema import MAX_BODIES
from orbits.world.stars import SUN_MASS

LIGHTEST_STAR = 0.07 * SUN_MASS
_SIZES = ("period", "semi_major_axis")


def mass_of(entry: Entry) -> float:
    """From whichever value gives it, or 0."""
    radius = entry.value("radius")
    from_size = (
        entry.value("surface_gravity") * radius**2 / G or entry.value("density") * 4 / 3 * math.pi * radius**3
    )
    return entry.value("mass", entry.value("gm") / G or from_size)


def arrange(listing: Listing) -> None:
    """Give every body but the central one a parent that is there, and put parents first."""
    if not listing.entries:
        raise InputError(
            "lists no bodies; it needs a name, a mass or radius, and a period or distance for each"
        )
    _require_distinct(listing)
    for entry in listing.entries:
        _check_values(entry)
    if not listing.observed:
        _find_centre(listing)
    _drop_unplaced(listing)
    ordered: list[Entry] = []

    def add_family(parent: str | None) -> None:
        family = [entry for entry in listing.entries if entry.parent == parent]
        size = next((key for key in _SIZES if all(entry.has(key) for entry in family)), "period")
        for entry in sorted(family, key=lambda entry: abs(entry.value(size, math.inf))):
            ordered.append(entry)
            add_family(entry.name)

    add_family(None)
    for entry in (entry for entry in listing.entries if not any(entry is placed for placed in ordered)):
        raise entry.fault("its parents go round in a circle; leave the central body's parent empty")
    listing.entries = ordered


def nest_orbits(listing: Listing) -> None:
    """Make each observed planet circle its star and the planets inside it, as in Jacobi coordinates.

    Fits to transits and velocities are made in those. About the star alone, the star's own wobble would shift
    a period by enough to take a resonant chain out of its resonances.
    """
    named = {entry.name: entry for entry in listing.entries}
    families: dict[tuple[str, ...], list[Entry]] = {}
    for entry in listing.entries:
        if listing.observed and entry.parent and not entry.star and named[entry.parent].star:
            families.setdefault(tuple(entry.about or [entry.parent]), []).append(entry)
    for stars, planets in families.items():
        gm = G * sum(mass_of(named[star]) for star in stars)
        planets.sort(key=lambda planet: _size(planet, gm))
        for place, planet in enumerate(planets):
            if inside := [other.name for other in planets[:place] if mass_of(other)]:
                planet.about = [*stars, *inside]
                listing.note("assumed", None, "each planet circles its star and the planets inside it")


def _size(entry: Entry, gm: float) -> float:
    return math.cbrt(gm * (entry.value("period") / math.tau) ** 2) or entry.value("semi_major_axis")


def _require_distinct(listing: Listing) -> None:
    named: dict[str, Entry] = {}
    for entry in listing.entries:
        if (first := named.setdefault(exact_key(entry.name), entry)) is entry:
            continue
        if replace(entry, place=first.place) != first:
            raise entry.fault(
                f"the name is taken by {first.place or 'another body'}; rename or delete one of them"
            )
        listing.note("assumed", entry, "it is listed twice alike, and counts once")
    listing.entries = list(named.values())
    if len(named) > MAX_BODIES:
        raise InputError(f"has {len(named):,} bodies, and the limit is {MAX_BODIES}")


def _check_values(entry: Entry) -> None:
    for key, measure in list(entry.values.items()):
        if not abs(measure.value) + measure.sigma < 1e45 or 0 < abs(measure.value) < 1e-30:
            if key in POSITION + VELOCITY and abs(measure.value) < 1:
                continue
            raise entry.fault(
                f"its {_spoken(key)} of {measure} is out of all range; check the number and its unit"
            )
        if measure.value < 0 and key.endswith(("mass", "gm", "gravity", "density", "radius", "axis")):
            raise entry.fault(f"its {_spoken(key)} is {measure}; it cannot be negative")
        if measure.value == 0 and key in (*_SIZES, "radius", "day", "density", "temperature"):
            del entry.values[key]  # as tables write for the Sun's own orbit
    if entry.has("eccentricity") and not 0 <= entry.value("eccentricity") < 1:
        shape = entry.values["eccentricity"]
        raise entry.fault(f"its eccentricity is {shape}; an orbit needs one of at least 0 and less than 1")
    for keys in (POSITION, VELOCITY):
        if entry.has(*keys) and not (entry.has(keys[0]) and entry.has(keys[1])):
            raise entry.fault(f"it needs both {keys[0]} and {keys[1]}; fill them in")


def _spoken(key: str) -> str:
    return key.replace("semi_", "semi-").replace("_", " ")


def _find_centre(listing: Listing) -> None:
    entries = listing.entries
    for entry in entries:
        entry.star |= mass_of(entry) >= LIGHTEST_STAR or name_key(entry.name) in ("sun", "sol", "star")
        if entry.has(*POSITION):
            entry.values = {key: value for key, value in entry.values.items() if key not in ORBIT_VALUES}
    names = NameIndex(entry.name for entry in entries)
    for entry in (entry for entry in entries if entry.parent):
        typed = entry.parent or ""
        hosts = [names.find(part) for part in re.split(r"\s*[+&,]\s*|\s+and\s+", typed)]
        if found := names.find(typed):
            entry.parent = None if found == entry.name else found
        elif len(hosts) > 1 and all(hosts):
            entry.about = [host for host in hosts if host]
            entry.parent = entry.about[0]
    known = {entry.name for entry in entries}
    roots = [entry for entry in entries if not entry.parent and not entry.has(*_SIZES)]
    strays = [entry for entry in entries if entry.parent and entry.parent not in known]
    for entry in strays:
        if roots or name_key(entry.parent or "") != name_key(strays[0].parent or ""):
            typed = entry.parent or ""
            raise entry.fault(f'its parent "{plain(typed)}" is not in the table; {names.remedy(typed)}')
    if not roots:
        name = (strays[0].parent if strays else None) or ("Star" if "Sun" in known else "Sun")
        roots = [Entry(name, star=True)]
        entries.insert(0, roots[0])
        listing.note("missing", roots[0], "nothing is listed at the centre, so this is added")
        for entry in strays:
            entry.parent = name
    centre = max(roots, key=lambda entry: (entry.star, mass_of(entry)))
    for key in ("mass", "radius"):
        for figure in [entry.values.pop(f"host_{key}") for entry in entries if entry.has(f"host_{key}")]:
            if not math.isclose(centre.values.setdefault(key, figure).value, figure.value, rel_tol=0.02):
                kept = centre.values[key]
                listing.note(
                    "disagrees", centre, f"rows give it a {key} of {kept} and {figure}; the first is used"
                )
    for entry in (entry for entry in entries if not entry.parent and entry is not centre):
        if entry.has(*POSITION):
            entry.parent = _attractor(entry, centre, entries).name
        else:
            entry.parent = centre.name
            listing.note("assumed", None, f"bodies with no parent circle {centre.name}")


def _place(entry: Entry) -> list[float]:
    return [entry.value(axis) for axis in POSITION]


def _attractor(entry: Entry, centre: Entry, entries: list[Entry]) -> Entry:
    """The lightest heavier body in whose Hill sphere it starts."""
    holders = [
        other
        for other in entries
        if other.has(*POSITION)
        and mass_of(entry) < mass_of(other) < mass_of(centre)
        and math.dist(_place(entry), _place(other))
        < math.dist(_place(other), _place(centre)) * math.cbrt(mass_of(other) / (3 * mass_of(centre)))
    ]
    return min(holders, key=mass_of, default=centre)


def _drop_unplaced(listing: Listing) -> None:
    """A catalogue's gap costs one body. In one's own table it is a mistake to put right."""
    lost = [entry for entry in listing.entries if entry.parent and not entry.has(*_SIZES, *POSITION)]
    if lost and not listing.observed:
        raise lost[0].fault("it has neither a period nor a distance from its parent; give one, or delete it")
    for entry in lost:
        listing.note("missing", entry, "no period or size for its orbit, or for its host's; it is left out")
        lost += [other for other in listing.entries if other.parent == entry.name and other not in lost]
    listing.entries = [entry for entry in listing.entries if entry not in lost]
    for entry in listing.entries:
        entry.about = [name for name in entry.about if name not in {one.name for one in lost}]
