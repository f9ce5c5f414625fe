"""A system file of the Open Exoplanet Catalogue: stars, planets and binaries, nested as they orbit."""

import math
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from orbits.errors import InputError, plain
from orbits.importing.listing import (
    PURE,
    Entry,
    Listing,
    Measurement,
    chosen_system,
    length_unit,
    mass_unit,
    time_unit,
)
from orbits.units import Unit
from orbits.world.names import exact_key, tidy_name
from orbits.world.schema import MAX_BODIES

_PURE_TAGS = {
    "eccentricity": "eccentricity",
    "inclination": "inclination",
    "ascendingnode": "node",
    "periastron": "periapsis_longitude",
    "meananomaly": "phase",
    "longitude": "mean_longitude",
    "transittime": "transit_time",
    "periastrontime": "periapsis_time",
}
_DOUBTS = ("Retracted", "Controversial", "Kepler Objects of Interest")
_MODIFIED_JULIAN_DAYS = 2400000.5


def read_open_catalogue(content: bytes, system_name: str | None) -> Listing:
    try:
        root = fromstring(content.lstrip(), forbid_dtd=True)
    except DefusedXmlException:
        raise InputError("has a DOCTYPE, which no catalogue file has; download the raw .xml file") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"is not valid XML ({plain(str(error))}); download the whole raw file again"
        ) from None
    systems = [root] if root.tag == "system" else root.findall("system")
    if not systems:
        raise InputError("has no <system>; of XML files, only the Open Exoplanet Catalogue's can be imported")
    # A star's other names, such as "GJ 876", are often better known than its system's.
    named = {
        exact_key(name): system
        for path in (".//star", ".")
        for system in systems
        for element in system.findall(path)
        for name in _names(element)
    }
    if system_name and exact_key(system_name) in named:
        system = named[exact_key(system_name)]
    else:
        titles = [(_names(system) or [f"System {number}"])[0] for number, system in enumerate(systems, 1)]
        system = systems[titles.index(chosen_system(titles, system_name))]
    if any(len(system.findall(f".//{tag}")) > MAX_BODIES for tag in ("star", "planet", "binary")):
        raise InputError(f"has more than the limit of {MAX_BODIES} bodies")
    return _SystemReader(system).listing


def _names(element: Element) -> list[str]:
    return [tidy_name(name.text) for name in element.findall("name") if name.text and name.text.strip()]


class _SystemReader:
    def __init__(self, system: Element) -> None:
        title = (_names(system) or ["System"])[0]
        self.listing = Listing(title, "the Open Exoplanet Catalogue", observed=True)
        whole = Entry(title)
        self._parsecs = self._measure(whole, system.find("distance"), PURE)
        if epoch := self._measure(whole, system.find("epoch"), PURE):
            self.listing.epoch = epoch.value
        tops = [element for element in system if element.tag in ("star", "binary", "planet")]
        if len(tops) > 1:
            raise InputError(
                "has several bodies directly in <system>; put stars in a <binary>, planets in a <star>"
            )
        for top in tops:
            self._add(top)

    def _add(self, element: Element) -> list[Entry]:
        """Add a body or a binary with all that circles it. Returns its stars, the central one first."""
        centre = self._add_binary(element) if element.tag == "binary" else [self._add_body(element)]
        for satellite in (child for child in element if child.tag in ("planet", "satellite")):
            planet = self._add_body(satellite)
            self._set_orbit(planet, satellite, centre)
        return centre

    def _add_binary(self, binary: Element) -> list[Entry]:
        parts = [child for child in binary if child.tag in ("star", "binary")]
        if len(parts) != 2:
            name = (_names(binary) or [self.listing.title])[0]
            raise InputError(f'the <binary> "{plain(name)}" has {len(parts)} stars or binaries; it needs two')
        sides = [(part, self._add(part)) for part in parts]
        # With no size the second side is left out, and that should not be the one with the planets.
        sized = any(binary.find(tag) is not None for tag in ("semimajoraxis", "period", "separation"))
        sides.sort(
            key=lambda side: (
                not sized and side[0].find(".//planet") is None,
                -sum(star.value("mass") for star in side[1]),
            )
        )
        (_, inner), (_, outer) = sides
        self._set_orbit(outer[0], binary, inner)
        return inner + outer

    def _add_body(self, element: Element) -> Entry:
        star = element.tag == "star"
        unnamed = f"{self.listing.title} {element.tag} {len(self.listing.entries) + 1}"
        taken = {entry.name for entry in self.listing.entries}
        entry = Entry(next((name for name in _names(element) if name not in taken), unnamed), star=star)
        self.listing.entries.append(entry)
        units = {
            "mass": mass_unit("Msun" if star else "Mjup"),
            "radius": length_unit("Rsun" if star else "Rjup"),
            "temperature": PURE,
        }
        for tag, unit in units.items():
            if measure := self._measure(entry, element.find(tag), unit):
                entry.values[tag] = measure
        entry.minimum_mass = any(mass.get("type") == "msini" for mass in element.findall("mass"))
        for label in (label.text or "" for label in element.findall("list")):
            if label.startswith(_DOUBTS):
                self.listing.note(
                    "assumed", entry, f'real, though listed as "{label}"; delete it if you differ'
                )
        return entry

    def _set_orbit(self, entry: Entry, element: Element, centre: list[Entry]) -> None:
        entry.parent, entry.about = centre[0].name, [star.name for star in centre] if len(centre) > 1 else []
        tags = {tag: (key, PURE) for tag, key in _PURE_TAGS.items()}
        tags |= {
            "period": ("period", time_unit("days")),
            "semimajoraxis": ("semi_major_axis", length_unit("AU")),
        }
        for tag, (key, unit) in tags.items():
            if measure := self._measure(entry, element.find(tag), unit):
                entry.values[key] = measure
        if not entry.has("period", "semi_major_axis") and (apart := self._separation(entry, element)):
            # Projection shortens the distance, and an ellipse makes it anything up to twice the axis.
            rough = replace(apart, minus=0.3 * apart.value, plus=0.8 * apart.value)
            entry.values["semi_major_axis"] = replace(rough, remark="the separation on the sky")
            self.listing.note("missing", entry, "no orbit; its separation on the sky stands in for the size")

    def _separation(self, entry: Entry, element: Element) -> Measurement | None:
        found = {
            tag.get("unit", "AU"): self._measure(entry, tag, length_unit("AU"))
            for tag in element.findall("separation")
        }
        arc = found.get("arcsec")
        return found.get("AU") or (arc.scaled(self._parsecs.value) if arc and self._parsecs else None)

    def _measure(self, entry: Entry, element: Element | None, unit: Unit) -> Measurement | None:
        if element is None:
            return None

        def number(text: str | None) -> float | None:
            if not (text and text.strip()):
                return None
            try:
                if math.isfinite(value := float(text)):
                    return value
            except ValueError:
                pass
            raise entry.fault(
                f"<{element.tag}> has {plain(text.strip())!r:.40}; make it a number such as 12.5"
            )

        minus, plus, low, high = map(
            number, map(element.get, ("errorminus", "errorplus", "lowerlimit", "upperlimit"))
        )
        if (value := number(element.text)) is not None:
            return Measurement.read(
                value + _MODIFIED_JULIAN_DAYS * (element.get("unit") == "MJD"), unit, minus, plus
            )
        if low is not None and high is not None:
            return Measurement((low + high) / 2, unit, low=low, high=high).scaled(unit.size)
        limit = low if high is None else high
        return None if limit is None else Measurement.read(limit, unit).as_limit(upper=high is not None)
