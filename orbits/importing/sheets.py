"""The cells of a CSV or .xlsx file, however it was saved."""

import csv
import gzip
import io
import itertools
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from charset_normalizer import from_bytes

from orbits.errors import InputError, plain
from orbits.world.names import tidy_name

MAX_BYTES = 64 * 2**20
MAX_CELLS = 20_000_000
MAX_ROWS = 200_000
MOST_ROWS_ABOVE_HEADER = 1000
"""The Exoplanet Archive describes each of its columns in a line above them."""

Cell = str | float
"""A workbook's numbers stay numbers, so that no decimal mark need be guessed for them."""


class SheetRow(NamedTuple):
    number: int
    cells: Sequence[Cell]

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def is_comment(self) -> bool:
        return str(self.cell(0)).startswith(("# ", "//")) or self.cell(0) == "#"


class Worksheet(NamedTuple):
    title: str
    rows: list[SheetRow]
    """Those that are not empty."""
    delimiter: str = ""


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def unpacked(content: bytes) -> bytes:
    """The whole Open Exoplanet Catalogue is published as a .gz file."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("is a damaged .gz file; download it again") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"unpacks to more than the limit of {MAX_BYTES // 2**20} MiB; save only one system")
    return content


def decoded(content: bytes) -> str:
    """Spreadsheets save text as UTF-8, UTF-16 or the Windows code page."""
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise InputError("is neither text nor an .xlsx workbook; save it as CSV (UTF-8) or as .xlsx")
    return str(match)


def read_delimited(text: str, score: Callable[[Sequence[Cell]], int]) -> Worksheet:
    """The delimiter is the one under which some row, or the first column, scores best as a header."""

    def rows(delimiter: str) -> Iterable[list[str]]:
        return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)

    def fitness(delimiter: str) -> tuple[int, bool, int]:
        try:
            top = [
                list(map(str.strip, row)) for row in itertools.islice(rows(delimiter), MOST_ROWS_ABOVE_HEADER)
            ]
        except csv.Error:
            return 0, False, 0
        first_column = [row[0] for row in top if len(row) > 1]
        return max(map(score, [first_column, *top])), delimiter != " ", sum(map(len, top))

    delimiter = max(",;\t| ", key=fitness)
    try:
        return Worksheet("", _tidied(rows(delimiter)), delimiter)
    except csv.Error as error:
        raise InputError(
            f"cannot be read as CSV ({error}); look for a quotation mark that is not closed"
        ) from None


def read_workbook(content: bytes) -> list[Worksheet]:
    """The visible sheets, with each formula's last result."""
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MAX_BYTES:
            raise InputError(
                f"unpacks to more than the limit of {MAX_BYTES // 2**20} MiB; save only the bodies"
            )
        # It warns of styles and extensions that it drops, which matter only to someone who writes the file.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            return [Worksheet(sheet.title, _tidied(sheet.iter_rows(values_only=True))) for sheet in sheets]
    except InputError:
        raise
    except Exception as error:  # a damaged workbook raises whatever its damaged part does
        reason = plain(str(error))[:100]
        raise InputError(f"cannot be read as a workbook ({reason}); save it as .xlsx or as CSV") from None


def _tidied(rows: Iterable[Sequence[object]]) -> list[SheetRow]:
    kept, count = [], 0
    for number, row in enumerate(rows, 1):
        if (count := count + len(row)) > MAX_CELLS or number > MAX_ROWS:
            raise InputError(
                f"has more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells; save fewer"
            )
        cells = [_tidy(cell) for cell in row]
        if any(cell != "" for cell in cells):
            kept.append(SheetRow(number, cells))
    return kept


def _tidy(cell: object) -> Cell:
    if isinstance(cell, str):
        return cell.strip() if cell.isascii() else tidy_name(cell.replace("\u200b", "").replace("\ufeff", ""))
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    return "" if cell is None else str(cell)
