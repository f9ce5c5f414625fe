"""Vector tables from JPL Horizons: each is one target's states about one centre, as text or CSV."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from orbits.errors import InputError, plain
from orbits.importing.listing import POSITION, VELOCITY, Entry, Listing, Measurement, length_unit, time_unit
from orbits.units import Dimension, G, Unit
from orbits.world.ellipses import Floats
from orbits.world.keys import MAX_LENGTH
from orbits.world.names import tidy_name
from orbits.world.schema import MAX_BODIES

# By Horizons' number: the name, the GM in km³/s² alone and with its moons (DE440), and the mean radius in km.
_MAJOR = {
    10: ("Sun", 132712440041.279, 132712440041.279, 695700),
    199: ("Mercury", 22031.868551, 22031.868551, 2439.4),
    299: ("Venus", 324858.592, 324858.592, 6051.8),
    399: ("Earth", 398600.435507, 403503.235625, 6371.0),
    301: ("Moon", 4902.800118, 4902.800118, 1737.4),
    499: ("Mars", 42828.375, 42828.375816, 3389.5),
    599: ("Jupiter", 126686531.9, 126712764.1, 69911),
    699: ("Saturn", 37931206.2, 37940584.8418, 58232),
    799: ("Uranus", 5793951.3, 5794556.4, 25362),
    899: ("Neptune", 6835100.0, 6836527.10058, 24622),
    999: ("Pluto", 869.3, 975.5, 1188.3),
}
_SUN = 10
_LONGEST_HEADER = 100_000
_OBLIQUITY = math.radians(84381.448 / 3600)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[Ee][-+]?\d+)?"
_POWER = r"(?:x ?)?(?:10\^(?P<power>\d\d?))?"
_GM = re.compile(rf"\bGM[ ,]*\(?{_POWER} ?\(?(?:km\^3[ /]s\^-?2)?\)? *= *(?P<value>{_NUMBER})")
_MASS = re.compile(
    rf"\bMass[ ,]*\(?{_POWER} ?\(?(?P<unit>k?g) ?\)? *= *~? ?(?P<value>{_NUMBER})"
    r"(?: *\(10\^(?P<more>-?\d\d?)\))?"
)
_RADII = [
    re.compile(rf"{label}[ ,]*\(?km\)? *= *~?(?P<value>{_NUMBER}(?: *x *{_NUMBER}){{,2}})", re.IGNORECASE)
    for label in ("mean radius", r"(?<!core )radius")
] + [re.compile(rf"\bRAD= *(?P<value>{_NUMBER})")]
_SPIN = re.compile(rf"rot\. rate[ ,]*\(?rad/s\)? *= *(?P<value>{_NUMBER})", re.IGNORECASE)
_SPIN_HOURS = re.compile(rf"\bROTPER= *(?P<value>{_NUMBER})")
_SETTINGS = 'in Horizons choose the ephemeris type "Vector Table", with positions and velocities'

Target = int | str
"""Horizons' number for a major body or barycentre, and the name of anything else."""


@dataclass(frozen=True)
class VectorTable:
    target: Target
    name: str
    centre: Target
    centre_name: str
    frame: str
    time_scale: str
    states: dict[float, Floats]
    """By Julian day: position and velocity, in metres and seconds."""
    header: str


def is_horizons(text: str) -> bool:
    return any(mark in text for mark in ("$$SOE", "Target body name:", "JPL Horizons API", "JPL/HORIZONS"))


def read_vector_tables(text: str) -> list[VectorTable]:
    if text.lstrip().startswith("{"):  # the API wraps the same text in JSON
        try:
            text = str(json.loads(text)["result"])
        except (ValueError, KeyError, RecursionError):
            raise InputError(
                "is a reply from Horizons with no whole result in it; download it again"
            ) from None
    *parts, rest = "\n".join(text.splitlines()).split("$$EOE")
    if "$$SOE" in rest or not parts:
        raise InputError(f"has no whole table from $$SOE to $$EOE; {_SETTINGS}, and save all of the result")
    if len(parts) > MAX_BODIES:
        raise InputError(f"has more than the limit of {MAX_BODIES} bodies")
    return [_table(*part.partition("$$SOE")[::2]) for part in parts]


def _setting(header: str, label: str) -> str:
    found = re.search(rf"(?m)^[ \t]*{label} *:([^{{\r\n]*)", header)
    return tidy_name(found[1][:200]) if found else ""


def _identity(text: str) -> tuple[Target, str]:
    """From "Mars (499)", "1 Ceres (A801 AA)" or "(2020 CD3)"."""
    numbered = re.fullmatch(r"(\D.*) \((-?\d+)\)", text)
    name = re.sub(r"^\d+ (?=\D{3})", "", text.partition(" (")[0].strip("()"))
    return int(numbered[2]) if numbered else text, name


def _table(header: str, body: str) -> VectorTable:
    header = re.sub(r"[ \t]+", " ", header[-_LONGEST_HEADER:])
    target, centre = (_setting(header, f"{role} body name") for role in ("Target", "Center"))
    units = re.match(r"(KM|AU)-([SD])", _setting(header, "Output units"))
    if not (target and centre):
        raise InputError("has a table with no header to name its target; save all of the result")
    table = f'the table for "{plain(target)}"'
    if not units or "elements" in _setting(header, "Output type").casefold():
        raise InputError(f"{table} does not hold vectors; {_SETTINGS}")
    if _setting(header, "Center-site name") not in ("", "BODY CENTER", "BODYCENTRIC", "GEOCENTRIC"):
        raise InputError(f"{table} is seen from a place on the ground; choose a body's centre, such as @sun")
    if not _setting(header, "Output type").startswith("GEOMETRIC") and _setting(header, "Output type"):
        raise InputError(f"{table} is corrected for light time; choose geometric states, with no correction")
    length = length_unit(units[1]).size
    scale = np.array([[length], [length / time_unit(units[2].lower()).size]])
    frame = _setting(header, "Coordinate systm") or _setting(header, "Reference frame")
    if re.search("B1950|FK4|of date|body", frame + _setting(header, "Reference frame"), re.IGNORECASE):
        turn, frame = np.eye(3), f"{frame} ({centre})" if "body" in frame.casefold() else frame
    elif "ecliptic" in frame.casefold() or not re.search("ICRF|Earth Mean Equator|J2000", frame):
        turn, frame = np.eye(3), "the ecliptic of J2000" if "ecliptic" in frame.casefold() else frame
    else:
        cos, sin = math.cos(_OBLIQUITY), math.sin(_OBLIQUITY)
        turn, frame = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]), "the ecliptic of J2000"
    heading = re.search(r"(?m)^[ \t]*JD(TDB|UT|TT|CT).*(?:\n.*){0,2}", header)
    if not (heading and re.search(r"\bX\b", heading[0]) and re.search(r"\bVX\b", heading[0])):
        raise InputError(f"{table} lacks positions or velocities; {_SETTINGS}")
    states = {day: state * scale @ turn for day, state in _states(table, heading[0].splitlines()[0], body)}
    if not states:
        raise InputError(f"{table} has no rows; choose a span of time that the body's ephemeris covers")
    return VectorTable(
        *_identity(target), *_identity(centre), frame, heading[1].replace("CT", "TDB"), states, header
    )


def _states(table: str, heading: str, body: str) -> Iterator[tuple[float, Floats]]:
    if "," in heading:
        labels = [label.strip() for label in heading.split(",")]
        columns = [0, *(labels.index(axis.upper()) for axis in POSITION + VELOCITY if axis.upper() in labels)]
        rows = (line.split(",") for line in body.splitlines() if line.strip())
        records = [[row[column] for column in columns if column < len(row)] for row in rows]
    else:
        # A record starts with "2451545.000000000 = A.D. 2000-Jan-01", and its labels are optional.
        pieces = re.split(r"(?m)^[ \t]*(\d+\.\d+) += +(?:A\.D\.|B\.C\.).*", body)
        records = [[day, *re.findall(_NUMBER, rest)[:6]] for day, rest in zip(pieces[1::2], pieces[2::2])]
    for number, record in enumerate(records, 1):
        cells = [float(cell) for cell in record if len(cell) < 50 and re.fullmatch(_NUMBER, cell.strip())]
        if len(cells) != 7 or max(map(abs, cells)) > MAX_LENGTH:
            raise InputError(f"row {number} of {table} is not a date and six numbers; download it again")
        yield round(cells[0], 7), np.reshape(cells[1:], (2, 3))


def listing_of_tables(tables: Sequence[VectorTable]) -> Listing:
    for what, remedy in (("frame", "reference plane"), ("time_scale", "time scale")):
        if len(kinds := sorted({getattr(table, what) for table in tables})) > 1:
            raise InputError(f"the tables mix {plain(' and '.join(kinds))}; download them with one {remedy}")
    if not (days := set.intersection(*(set(table.states) for table in tables))):
        starts = ", ".join(f"{plain(table.name)} at JD {min(table.states)}" for table in tables[:8])
        raise InputError(f"the tables share no instant ({starts}); download them with one start time")
    epoch = min(days)
    listing = Listing("", "JPL Horizons", epoch=epoch)
    listing.note("assumed", None, f"time 0 is JD {epoch} {tables[0].time_scale}, and XY is {tables[0].frame}")
    states = _about_one_centre(tables, epoch)
    names = {table.centre: table.centre_name for table in tables} | {
        table.target: table.name for table in tables
    }
    headers = {table.target: table.header for table in tables}
    entries = {
        target: _entry(listing, target, names[target], headers.get(target, ""))
        for target in states
        if target not in range(_SUN)
    }
    for barycentre in sorted((target for target in range(_SUN) if target in states), reverse=True):
        _balance(listing, barycentre, states, entries)
    for target, entry in entries.items():
        if sum(other.name == entry.name for other in entries.values()) > 1 and isinstance(target, str):
            entry.name = target
    if 399 in headers and 301 not in entries:
        lack = (
            "its Moon is absent but swings it by 12 m/s; add the Moon, or use the Earth-Moon barycentre (3)"
        )
        listing.note("missing", entries[399], lack)
    wide = max(math.hypot(*states[target][0]) for target in entries) > 0.05 * length_unit("AU").size
    units = length_unit("AU" if wide else "km"), Unit.named("km/s", Dimension.SPEED)
    for target, entry in entries.items():
        for keys, vector, unit in zip((POSITION, VELOCITY), states[target].tolist(), units):
            entry.values |= {key: Measurement(part, unit) for key, part in zip(keys, vector)}
    listing.entries = list(entries.values())
    return listing


def _about_one_centre(tables: Sequence[VectorTable], day: float) -> dict[Target, Floats]:
    targets = {table.target for table in tables}
    root = next((table for table in tables if table.centre not in targets), tables[0])
    states = {root.centre: np.zeros((2, 3))}
    for _ in tables:
        for table in tables:
            if table.centre in states:
                states.setdefault(table.target, states[table.centre] + table.states[day])
            elif table.target in states:
                states[table.centre] = states[table.target] - table.states[day]
    for table in (table for table in tables if table.target not in states):
        raise InputError(
            f"{plain(table.name)} is given about {plain(table.centre_name)}, and others about "
            f"{plain(root.centre_name)}; use one centre for all, or add a table that links them"
        )
    return states


def _entry(listing: Listing, target: Target, name: str, header: str) -> Entry:
    entry, km, gm_unit = (
        Entry(name, star=target == _SUN),
        length_unit("km"),
        Unit.named("km^3/s^2", Dimension.GM),
    )
    if gm := _GM.search(header):
        entry.values["gm"] = Measurement.read(float(gm["value"]) * 10 ** int(gm["power"] or 0), gm_unit)
    elif (mass := _MASS.search(header)) and mass["power"] and target not in _MAJOR:
        power = int(mass["power"]) + int(mass["more"] or 0) - 3 * (mass["unit"] == "g")
        entry.values["gm"] = Measurement(G * float(mass["value"]) * 10.0**power, gm_unit)
    if isinstance(target, int) and target in _MAJOR:
        _, own_gm, _, radius = _MAJOR[target]
        if not entry.has("gm"):
            entry.values["gm"] = replace(Measurement.read(own_gm, gm_unit), remark="from DE440")
            listing.note("missing", entry, "no GM in the file; that of JPL's DE440 is used")
        entry.values["radius"] = Measurement.read(radius, km)
    elif size := next(filter(None, (pattern.search(header) for pattern in _RADII)), None):
        axes = [abs(float(axis)) for axis in size["value"].lower().split("x")]  # three, for a lumpy moon
        entry.values["radius"] = Measurement.read(float(f"{math.prod(axes) ** (1 / len(axes)):.7g}"), km)
    if (spin := _SPIN.search(header)) and float(spin["value"]):
        entry.values["day"] = Measurement.read(
            round(math.tau / float(spin["value"]) / 86400, 6), time_unit("days")
        )
    elif hours := _SPIN_HOURS.search(header):  # as asteroids have it
        entry.values["day"] = Measurement.read(float(hours["value"]), time_unit("h"))
    return entry


def _balance(
    listing: Listing, barycentre: int, states: dict[Target, Floats], entries: dict[Target, Entry]
) -> None:
    """Where a barycentre's main body has no table, put it where it balances the rest about that point."""
    main = 100 * barycentre + 99 if barycentre else _SUN
    if main in entries:
        return
    name, own_gm, whole_gm, _ = _MAJOR[main]
    others = [target for target in entries if not barycentre or target in range(main - 98, main)]
    entry = _entry(Listing("", ""), main, name, "")
    if others:
        listing.note(
            "missing", entry, "no table; it is put where it balances the others about their barycentre"
        )
    else:
        entry.values["gm"] = replace(
            entry.values["gm"].scaled(whole_gm / own_gm), remark="with its moons, from DE440"
        )
        listing.note(
            "assumed", entry, "stands at its barycentre, with its moons' mass; the GM is from JPL's DE440"
        )
    moment = sum(entries[target].value("gm") * (states[target] - states[barycentre]) for target in others)
    states[main], entries[main] = states[barycentre] - moment / entry.value("gm"), entry
