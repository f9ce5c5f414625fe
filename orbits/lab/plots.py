"""What the lab's plots share. They need no display, and leave Matplotlib's global settings alone."""

import os
import warnings
from pathlib import Path

from matplotlib.figure import Figure

from orbits.errors import InputError, plain
from orbits.files import replacing

FORMATS = ("png", "svg", "pdf")


def new_figure(title: str, width: float, height: float) -> Figure:
    """An empty figure, sized in inches. The title may hold users' text."""
    figure = Figure(figsize=(width, height), dpi=120, layout="constrained")
    figure.suptitle(label(title), fontweight="bold", wrap=True)
    return figure


def label(text: str) -> str:
    """Users' text, which Matplotlib must not read as mathematics, nor hide for a leading underscore."""
    escaped = plain(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def plot_format(path: str | os.PathLike[str]) -> str:
    """The format that a file's name asks for. Call it before long work, to refuse a bad path early."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"cannot draw to {path}: its name must end in .{', .'.join(FORMATS)}")
    if not Path(path).parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    return suffix


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the whole picture or nothing."""
    kind = plot_format(path)
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure.savefig(file, format=kind)
