"""A table of the NASA Exoplanet Archive: Planetary Systems (ps) or its composite (pscomppars).

Each row is one planet's solution, from one paper in ps. A column `x` has its error bars in `xerr1` and
`xerr2`, and `xlim` is 1 for an upper limit and -1 for a lower one.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low

from orbits.errors import InputError, plain
from orbits.importing.cells import CellReader, is_blank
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
from orbits.importing.sheets import MOST_ROWS_ABOVE_HEADER, Cell, SheetRow, Worksheet, text_of
from orbits.units import Unit
from orbits.world.keys import tidy_key
from orbits.world.names import name_key
from orbits.world.schema import MAX_BODIES

_NAMES = {"pl_name", "hostname", "pl_hostname", "pl_letter"}
# What a planet's chosen solution lacks is taken from another, in groups that must come from one fit.
_BORROWED = (
    ("mass",),
    ("radius",),
    ("period",),
    ("eccentricity", "periapsis", "periapsis_time"),
    ("inclination",),
    ("transit_time",),
)
_STAR_SPREAD = 0.02
_SAME_ORBIT = 1.05  # as a ratio of periods, or of sizes
# In kg and kg/m³. Brown dwarfs, from 13 Jupiters up, are denser still.
_HEAVIEST_PLANET, _DENSEST_PLANET = 2.5e28, 50_000


def archive_score(cells: Sequence[Cell]) -> int:
    """How much a row looks like the Archive's header."""
    keys = {tidy_key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 30}
    return sum(key.startswith(("pl_", "st_")) or key in _NAMES for key in keys) if keys & _NAMES else 0


def archive_header(sheet: Worksheet) -> SheetRow | None:
    top = (row for row in sheet.rows[:MOST_ROWS_ABOVE_HEADER] if not row.is_comment)
    return next((row for row in top if archive_score(row.cells) > 1), None)


def read_archive(sheet: Worksheet, header: SheetRow, system_name: str | None) -> Listing:
    table = _ArchiveTable(sheet, header)
    if not table.rows:
        raise InputError("has a header but no planets; download it again with some rows selected")
    hosts: dict[str, list[SheetRow]] = {}
    for row in table.rows:
        hosts.setdefault(_identity(table.host(row)), []).append(row)
    host = chosen_system([table.host(rows[0]) for rows in hosts.values()], system_name)
    rows = hosts[_identity(host)]
    table.learn_numbers(rows)
    listing, star = Listing(host, "the NASA Exoplanet Archive", observed=True), Entry(host, star=True)
    listing.entries.append(star)
    if not any(map(table.has, ("pl_name", "pl_letter"))):
        rows = table.number_planets(rows)
        listing.note("missing", None, "the table has no planets' names; they are numbered outward")
    solutions: dict[str, list[SheetRow]] = {}
    for row in rows:
        solutions.setdefault(_identity(table.planet_name(row)), []).append(row)
    if len(solutions) >= MAX_BODIES:
        raise InputError(f"has more than the limit of {MAX_BODIES} bodies")

    chosen = []
    for own in solutions.values():
        ranked = sorted(
            ((row, table.planet(row, host)) for row in own),
            key=lambda pair: (not table.flag(pair[0], "default_flag"), -len(pair[1].values)),
        )
        row, planet = ranked[0]
        chosen.append(row)
        listing.entries.append(planet)
        if len(own) > 1:
            which = "the Archive's default" if table.flag(row, "default_flag") else "the fullest"
            listing.note("assumed", planet, f"of several published solutions, {which} is used")
        _borrow(listing, planet, [other for _, other in ranked[1:]])
        if "relationship" in table.text(row, "pl_bmassprov") and planet.has("mass"):
            listing.note(
                "assumed", planet, "the mass is the Archive's estimate from the radius, not a measurement"
            )
        _doubt_density(listing, planet)
        if table.flag(row, "pl_controv_flag") or table.flag(row, "pl_controvflag"):
            listing.note("assumed", planet, "real, though flagged as controversial; delete it if you differ")
    _fill_star(listing, star, table, chosen, rows)
    return listing


def _identity(name: str) -> str:
    """Rows that someone has edited may spell one name in several ways."""
    return name_key(name).rstrip(".")


def _borrow(listing: Listing, planet: Entry, others: list[Entry]) -> None:
    for group in _BORROWED:
        lender = next(
            (one for one in others if one.has(group[0]) and not one.values[group[0]].is_limit), None
        )
        if lender and not planet.has(group[0]):
            remark = f"from another solution ({lender.place})"
            planet.values |= {
                key: replace(lender.values[key], remark=remark) for key in group if lender.has(key)
            }
            planet.minimum_mass = lender.minimum_mass if group[0] == "mass" else planet.minimum_mass
            listing.note(
                "missing", planet, f"no {group[0].replace('_', ' ')} in that solution; taken from another"
            )


def _doubt_density(listing: Listing, planet: Entry) -> None:
    """Many of the Archive's masses are upper limits, and a download often lacks the column that says so."""
    mass, radius = planet.values.get("mass"), planet.value("radius")
    measured = mass and radius > 0 and not mass.is_limit and mass.value < _HEAVIEST_PLANET
    if measured and planet.value("mass") > _DENSEST_PLANET * 4 / 3 * math.pi * radius * radius * radius:
        doubt = (
            "its mass and radius make it denser than any planet; the mass is used, but may be an upper limit"
        )
        listing.note("disagrees", planet, doubt)


def _fill_star(
    listing: Listing, star: Entry, table: "_ArchiveTable", chosen: list[SheetRow], rows: list[SheetRow]
) -> None:
    columns = {
        "mass": ("st_mass", mass_unit("Msun")),
        "radius": ("st_rad", length_unit("Rsun")),
        "temperature": ("st_teff", PURE),
    }
    for key, (column, unit) in columns.items():
        for some in (chosen, rows):
            if not star.has(key) and (
                found := [one for row in some if (one := table.measure(row, column, unit))]
            ):
                found.sort(key=lambda measure: measure.value)
                star.values[key] = found[median_low(range(len(found)))]
                if key == "mass" and found[-1].value > (1 + _STAR_SPREAD) * found[0].value:
                    spread = f"its planets' rows give it masses from {found[0]} to {found[-1]}"
                    listing.note("disagrees", star, f"{spread}; the middle one is used")
    if any(table.flag(row, "cb_flag") or table.flag(row, "pl_cbflag") for row in chosen):
        lack = "it is a close pair, and the Archive lists one star; add the other, since it decides stability"
        listing.note("missing", star, lack)
    elif any((count := table.measure(row, "sy_snum", PURE)) and count.value > 1 for row in chosen):
        listing.note(
            "missing", star, "it has companion stars, which the Archive does not list; they are left out"
        )


class _ArchiveTable:
    def __init__(self, sheet: Worksheet, header: SheetRow) -> None:
        self._columns = {tidy_key(text_of(cell)): column for column, cell in enumerate(header.cells)}
        self._delimiter, self._reader = sheet.delimiter, CellReader([], "")
        self._numbered: dict[int, str] = {}
        self.rows = [
            row
            for row in sheet.rows
            if row.number > header.number
            and not row.is_comment
            and row.cells != header.cells
            and sum(cell != "" for cell in row.cells) > 1
        ]
        for row in self.rows:
            if any(cell != "" for cell in row.cells[len(header.cells) :]):
                raise InputError(f"row {row.number} has more cells than the header; download the file again")
        self.rows = [row for row in self.rows if self.host(row)]

    def learn_numbers(self, rows: list[SheetRow]) -> None:
        """The Archive writes decimal points, but a spreadsheet may have saved the file since."""
        numbers = [cell for row in rows for cell in row.cells]
        self._reader = CellReader(numbers, self._delimiter)

    def number_planets(self, rows: list[SheetRow]) -> list[SheetRow]:
        """Without names, each row must be a planet of its own. Returns those that are."""
        rows = [row for row in rows if self.flag(row, "default_flag")] or rows
        orders = []
        for column in ("pl_orbper", "pl_orbsmax"):
            found = ((self.measure(row, column, PURE), row.number) for row in rows)
            orders.append(sizes := sorted((size.value, number) for size, number in found if size))
            for (inner, first), (outer, second) in itertools.pairwise(sizes):
                if outer < _SAME_ORBIT * inner:
                    raise InputError(
                        f"rows {first} and {second} may be one planet; download the table with pl_name"
                    )
        outward = dict.fromkeys(
            [*(number for _, number in max(orders, key=len)), *(row.number for row in rows)]
        )
        self._numbered = {number: f"{self.host(rows[0])} {place}" for place, number in enumerate(outward, 1)}
        return rows

    def has(self, column: str) -> bool:
        return column in self._columns

    def text(self, row: SheetRow, column: str) -> str:
        cell = row.cell(self._columns[column]) if column in self._columns else ""
        return "" if is_blank(cell) else " ".join(text_of(cell).split())

    def flag(self, row: SheetRow, column: str) -> bool:
        return self.text(row, column).casefold().startswith(("1", "true", "yes"))

    def host(self, row: SheetRow) -> str:
        named = self.text(row, "hostname") or self.text(row, "pl_hostname")
        return named or self.text(row, "pl_name").rpartition(" ")[0]

    def planet_name(self, row: SheetRow) -> str:
        if name := self.text(row, "pl_name") or self._numbered.get(row.number):
            return name
        if letter := self.text(row, "pl_letter"):
            return f"{self.host(row)} {letter}"
        raise InputError(f"row {row.number} has no pl_name; download the table with that column")

    def measure(self, row: SheetRow, column: str, unit: Unit) -> Measurement | None:
        def number(name: str) -> float | None:
            try:
                found = (
                    self._reader.measure(row.cell(self._columns[name]), None, None)
                    if name in self._columns
                    else None
                )
            except InputError as error:
                raise InputError(f"row {row.number}, column {plain(name)}: {error}") from None
            return found.value if found else None

        if (value := number(column)) is None:
            return None
        measure = Measurement.read(value, unit, number(f"{column}err2"), number(f"{column}err1"))
        return measure.as_limit(upper=limit > 0) if (limit := number(f"{column}lim")) else measure

    def planet(self, row: SheetRow, host: str) -> Entry:
        masses = {"e": mass_unit("Mearth"), "j": mass_unit("Mjup")}
        columns = {
            "mass": [
                (f"pl_{kind}{end}", unit)
                for kind in ("bmass", "mass", "msini")
                for end, unit in masses.items()
            ],
            "radius": [("pl_rade", length_unit("Rearth")), ("pl_radj", length_unit("Rjup"))],
            "period": [("pl_orbper", time_unit("days"))],
            "semi_major_axis": [("pl_orbsmax", length_unit("AU"))],
            "eccentricity": [("pl_orbeccen", PURE)],
            "inclination": [("pl_orbincl", PURE)],
            "periapsis": [("pl_orblper", PURE)],
            "transit_time": [("pl_tranmid", PURE)],
            "periapsis_time": [("pl_orbtper", PURE)],
        }
        entry = Entry(self.planet_name(row), f"row {row.number}", parent=host)
        for key, choices in columns.items():
            for column, unit in choices:
                if not entry.has(key) and (measure := self.measure(row, column, unit)):
                    entry.values[key] = measure
                    best_is_minimum = self.text(row, "pl_bmassprov").casefold() == "msini"
                    entry.minimum_mass |= "msini" in column or ("bmass" in column and best_is_minimum)
        return entry
