"""What the lab's plots share. They need no display, and leave Matplotlib's global settings alone."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from orbits.errors import plain
from orbits.files import PLOT_SUFFIXES, FilePath, replacing, require_writable


def new_figure(title: str, width: float, height: float) -> Figure:
    """An empty figure, sized in inches. The title may hold users' text."""
    figure = Figure(figsize=(width, height), dpi=120, layout="constrained")
    figure.suptitle(label(title), fontweight="bold", wrap=True)
    return figure


def label(text: str) -> str:
    """Users' text, which Matplotlib must not read as mathematics, nor hide for a leading underscore."""
    escaped = plain(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def save_figure(figure: Figure, path: FilePath) -> None:
    """Write the whole picture or nothing, in the format that the file's name asks for."""
    require_writable(path, PLOT_SUFFIXES)
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure.savefig(file, format=Path(path).suffix[1:].casefold())
