"""From any file that can be imported to a checked world and its text."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orbits.arguments import require
from orbits.errors import InputError, plain
from orbits.files import FilePath, is_there, read_limited, shown, write_output
from orbits.importing.angles import fill_angles
from orbits.importing.exoplanet_archive import archive_header, archive_score, read_archive
from orbits.importing.families import arrange, nest_orbits
from orbits.importing.horizons import is_horizons, listing_of_tables, read_vector_tables
from orbits.importing.listing import Listing, Note, NoteKind, chosen_system
from orbits.importing.masses import fill_masses
from orbits.importing.open_catalogue import read_open_catalogue
from orbits.importing.sheets import MAX_BYTES, Worksheet, decoded, read_delimited, read_workbook, unpacked
from orbits.importing.spreadsheet import find_table, header_score, read_spreadsheet
from orbits.importing.writing import Remarks, world_keys, world_text
from orbits.world.bodies import resolve_bodies
from orbits.world.file import parse_spec, read_spec, shipped_worlds
from orbits.world.keys import tidy_key
from orbits.world.schema import WorldSpec
from orbits.world.summary import orbit_oddities, unit_slips
from orbits.world.toy.scaling import toy_of
from orbits.world.toy.scenery import is_real_size

NOTE_HEADINGS: dict[NoteKind, str] = {"missing": "Missing", "disagrees": "Disagrees", "assumed": "Assumed"}
SIZE_DISAGREEMENT = 0.01
"""A size and a period that agree to this share, or to twice their error bars, get no note."""
_LEGEND = (
    "Each error key is one standard deviation, [minus, plus], a range { low, high }, or an angle that is "
    '"unknown". Angles are in degrees.'
)


@dataclass(frozen=True)
class ImportedWorld:
    text: str
    """The world file."""
    notes: list[Note]
    spec: WorldSpec

    def save(self, path: FilePath) -> None:
        """Over nothing but an unedited earlier result."""
        write_output(path, "world", self.text.encode(errors="replace"))


def import_world(
    source: FilePath | Sequence[FilePath],
    out: FilePath | None = None,
    *,
    toy: bool = False,
    system: str | None = None,
) -> ImportedWorld:
    """Make a world from a catalogue's file, Horizons tables or a spreadsheet, and write it to `out` if given.

    `system` picks one from a file that holds several. With `toy`, it is scaled to be walked and flown, and
    the source may be a world.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    for one in sources or [None]:
        require("source", one, str | os.PathLike, "a path, or a list of paths")
    paths = [Path(one) for one in sources]  # type: ignore[arg-type]
    if out is not None:
        require_apart(paths, Path(out))
    files = ", ".join(path.name for path in paths[:12])
    if len(paths) == 1 and _is_world(paths[0]):
        if not toy:
            raise InputError(f"{shown(paths[0])} is a world already; add --toy to make a toy of it")
        imported = _toy(read_spec(paths[0]), [], files)
    else:
        listing = _read(paths, system)
        with _naming(files):
            arrange(listing)
            fill_masses(listing)
            nest_orbits(listing)
            fill_angles(listing)
        keys, remarks = world_keys(listing)
        spec = parse_spec(keys, files)
        _compare(listing, spec, remarks)
        if toy:
            imported = _toy(spec, listing.notes, files)
        else:
            if any(is_real_size(body) and body.gm and not body.star for body in resolve_bodies(spec)):
                keys = {"name": keys["name"], "start": {"toy": True}} | keys
            preface = [f"{listing.title}, imported from {listing.source} ({files}).", _LEGEND]
            imported = _finished(keys, remarks, preface, listing.notes, files)
    if out is not None:
        imported.save(out)
    return imported


def require_apart(sources: Sequence[Path], out: Path) -> None:
    if is_there(out) and any(is_there(path) and path.samefile(out) for path in sources):
        raise InputError(f"{shown(out)} is the file to import; write the world to another")


def _is_world(path: Path) -> bool:
    shipped = tidy_key(str(path)) in map(tidy_key, shipped_worlds()) and not is_there(path)
    return shipped or path.suffix.casefold() == ".toml"


@contextmanager
def _naming(file: FilePath) -> Iterator[None]:
    """Readers' messages say what is wrong, and this says where."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{shown(file)}: {error}") from None


def _read(paths: list[Path], system: str | None) -> Listing:
    """A file's kind is told by its content, since downloads are named anything."""
    tables = []
    for path in paths:
        content = read_limited(path, MAX_BYTES)
        with _naming(path):
            content = unpacked(content)
            text = "" if content.startswith(b"PK\3\4") else decoded(content)
            if is_horizons(text):
                tables += read_vector_tables(text)
            elif len(paths) > 1:
                raise InputError("is no Horizons table, and only those can be imported together")
            elif text.lstrip().startswith("<"):
                return read_open_catalogue(content, system)
            elif content.startswith(b"PK\3\4"):
                return _read_sheets(read_workbook(content), path, system)
            else:
                sheet = read_delimited(text, lambda cells: max(archive_score(cells), header_score(cells)))
                return _read_sheets([sheet], path, system)
    with _naming(", ".join(path.name for path in paths[:12])):
        listing = listing_of_tables(tables)
    listing.title = "Solar System" if any(entry.star for entry in listing.entries) else paths[0].stem
    return listing


def _read_sheets(sheets: list[Worksheet], path: Path, system: str | None) -> Listing:
    for sheet in sheets:
        if header := archive_header(sheet):
            return read_archive(sheet, header, system)
    found = {sheet.title or path.stem: (sheet, table) for sheet in sheets if (table := find_table(sheet))}
    if not found:
        raise InputError(
            "is no Open Exoplanet Catalogue file, Exoplanet Archive table or Horizons table, and has no "
            'header such as "Name, Mass (Mearth), Radius (km), Period (days)"; add one above the bodies'
        )
    title = chosen_system(list(found), system)
    return read_spreadsheet(*found[title], title if len(found) > 1 else plain(path.stem).strip() or "World")


def _compare(listing: Listing, spec: WorldSpec, remarks: Remarks) -> None:
    """Note where the source disagrees with itself. A period is kept over a size: it is better measured."""
    bodies = resolve_bodies(spec)
    named = {body.name: body for body in bodies}
    for entry in (entry for entry in listing.entries if entry.has("period") and entry.has("semi_major_axis")):
        if not named[entry.name].spec.orbit:
            continue
        size, period, found = (
            entry.values["semi_major_axis"],
            entry.values["period"],
            named[entry.name].separation,
        )
        error = math.hypot(size.sigma / size.value, 2 / 3 * period.sigma / period.value)
        gives = f"gives a size of {size.unit.show(found).strip()}; the file says {size}"
        remarks[entry.name, "orbit.period"] = "; ".join(filter(None, [period.remark, gives]))
        if abs(size.value / found - 1) > max(SIZE_DISAGREEMENT, 2 * error):
            off = f"which is {size.value / found - 1:+.1%}"
            listing.note(
                "disagrees",
                entry,
                f"with these masses its period of {period} {gives}, {off}; the period is used",
            )
    for oddity in (*unit_slips(bodies, spec), *orbit_oddities(bodies)):
        listing.note("disagrees", None, oddity)


def _toy(spec: WorldSpec, notes: list[Note], files: str) -> ImportedWorld:
    toy = toy_of(spec)
    hour = spec.units.show(3600 / toy.time_scale, "time", 3)
    kilometre = spec.units.show(1000 / toy.length_scale, "distance", 3)
    scale = f"masses and periods keep their ratios; 1 km of orbit stands for {kilometre}, and 1 h for {hour}"
    looks = "sizes, days, ground and air are made up, to suit each body's mass and warmth"
    notes = [*notes, Note("assumed", (), scale), Note("assumed", (), looks)]
    remarks = {
        (table["name"], "gm"): f"a surface gravity of {table['gm'] / table['radius'] ** 2:.3g} m/s²"
        for table in toy.keys["body"]
    }
    preface = [
        f"{spec.name} as a toy to walk and fly, made from {files}. Units are metres, seconds and degrees."
    ]
    return _finished(toy.keys, remarks, preface, notes, files)


def _finished(
    keys: dict[str, Any], remarks: Remarks, preface: list[str], notes: list[Note], files: str
) -> ImportedWorld:
    return ImportedWorld(
        world_text(keys, remarks, [*preface, *note_lines(notes)]), notes, parse_spec(keys, files)
    )


def note_lines(notes: Sequence[Note]) -> Iterator[str]:
    for kind, heading in NOTE_HEADINGS.items():
        if own := [f"  {note}" for note in notes if note.kind == kind]:
            yield from ("", f"{heading}:", *own)
