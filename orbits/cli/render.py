"""The `render` command."""

import io
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orbits.cli.aim import SITE, parse_site
from orbits.cli.output import WorldArgument, progress_bar, say
from orbits.cli.play import SizeOption, parse_size
from orbits.errors import InputError
from orbits.files import picture_kind, require_writable, shown, write_output

PLACE = f"{SITE} or BODY:TARGET"
View = StrEnum("View", ["surface", "cabin", "map"])
Quality = StrEnum("Quality", ["low", "medium", "high"])


def render(
    world: WorldArgument = "lantern",
    view: Annotated[View, typer.Option(case_sensitive=False, help="What to show.")] = View.surface,
    out: Annotated[Path | None, typer.Option(metavar="F.png", help="By default, the view's name.")] = None,
    at: Annotated[float, typer.Option(metavar="T", help="The time, in seconds.")] = 0.0,
    size: SizeOption = "1280x720",
    quality: Annotated[Quality, typer.Option(case_sensitive=False)] = Quality.high,
    hud: Annotated[bool, typer.Option(help="Show the instruments and names.")] = True,
    origin: Annotated[str | None, typer.Option("--from", metavar="SITE", help=f"Stand at {PLACE}.")] = None,
    target: Annotated[str | None, typer.Option("--to", metavar="SITE", help=f"Look at {PLACE}.")] = None,
    zones: Annotated[
        bool, typer.Option("--zones", help="Show zones, and the way that gravity pulls.")
    ] = False,
) -> None:
    """Draw a picture, with no window or display."""
    from orbits.world.file import read_playable_spec

    spec, pixels, out = read_playable_spec(world, for_app=True), parse_size(size), out or Path(f"{view}.png")
    require_writable(out, picture_kind(out, ("png",)))
    if (origin, target) != (None, None) and view != View.surface:
        raise InputError(f"--from and --to are for the surface view, not the {view}")

    from matplotlib.image import imsave

    from orbits.app.pictures import look, posed, studio
    from orbits.game.game import Game
    from orbits.world.world import World

    with progress_bar("Drawing"):
        session = posed(Game(World(spec).merged_until(at), at), view)
        places = {"--from": origin, "--to": target}
        built = session.game.world
        sites = [None if text is None else parse_site(flag, text, built) for flag, text in places.items()]
        look(session, *sites)
        session.zones_shown = zones
        with studio(session.game.world, pixels, quality) as camera:
            imsave(picture := io.BytesIO(), camera.picture(session, hud=hud), format="png")
    write_output(out, "png", picture.getvalue())
    say(f"Wrote {shown(out)}")
