"""Render the manual's pictures, and the README's from the scripted tour: `python -m docs.pictures`."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from docs import flight_pictures
from docs.tour import Highlight, tour
from orbits import Site, load_world
from orbits.app.pictures import Studio, look, posed, studio
from orbits.app.play.session import Session
from orbits.game.game import Game

IMAGES = Path(__file__).parent / "images"
SIZE = (1280, 720)
LEVEL_SIZE = (960, 540)
FILM_SIZE = (640, 360)
FRAMES_A_SECOND = 12

STILLS = {
    "take-off": "take-off",
    "aiming": "range",
    "cabin": "cabin",
    "arriving": "arrow",
}
# From each of these highlights: how many frames to film, and the seconds of play between them.
SCENES = {
    "running target": (40, 0.1),
    "hills": (20, 0.1),
    "boarding": (22, 0.1),
    "take-off": (26, 0.1),
    "arriving": (20, 0.08),
}

# A time when it is day there, where to stand, and what to look at.
LANDMARK_VIEWS = (
    (10, Site("Meadow", 25, 156, 3), Site("Meadow", 40, 157, 10)),
    (250, Site("Dune", 28, 200, 3), Site("Dune", 50, 206, 8)),
    (40, Site("Halo", 37, 186, 5), Site("Halo", 38, 174, 14)),
    (0, Site("Moth", 22, 25, 42), Site("Moth", 0, 50)),
)


def direct(session: Session, highlight: Highlight) -> None:
    """Choose the camera and what is held."""
    game, rig = session.game, session.rig
    rig.third_person, rig.chase = highlight.name not in ("aiming", "cabin", "launcher"), True
    if highlight.name == "take-off":
        rig.glance(55, -22)
    rig.ride(highlight.shot if highlight.name == "arriving" else None)
    session.weapons.put_away()
    session.checklist.shown = "nothing"
    if highlight.name == "aiming":
        session.weapons.mode = "low arc"
        session.weapons.lift(game)
    else:
        session.weapons.mode = "off"


def shoot(camera: Studio, session: Session) -> Iterator[Image.Image]:
    """Play the tour, saving the stills and yielding the frames of the film."""
    frames_left, interval, due = 0, 0.0, 0.0
    for highlight in tour(session.game):
        now = session.game.sim.time
        if highlight:
            direct(session, highlight)
            if highlight.name in STILLS:
                still = camera.picture(session, hud=highlight.name != "take-off")
                Image.fromarray(still).save(IMAGES / f"{STILLS[highlight.name]}.jpg", quality=88)
            if highlight.name in SCENES:
                (frames_left, interval), due = SCENES[highlight.name], now
        if frames_left and now >= due:
            frames_left, due = frames_left - 1, due + interval
            picture = camera.picture(session, hud=False, seconds=3.0 if highlight else interval)
            yield Image.fromarray(picture).resize(FILM_SIZE, Image.Resampling.LANCZOS)


def shoot_playground() -> None:
    game = Game(load_world("playground"))
    with studio(game.world, LEVEL_SIZE) as camera:
        session = posed(game, "surface")
        Image.fromarray(camera.picture(session, hud=False)).save(IMAGES / "playground.jpg", quality=85)
        look(session, Site("Garden", 38.6, 157.4, 3), Site("Garden", 44.5, 155, 3))
        session.zones_shown = True
        Image.fromarray(camera.picture(session)).save(IMAGES / "gallery.jpg", quality=85)


def shoot_landmarks() -> None:
    world, sheet = load_world("lantern"), Image.new("RGB", SIZE)
    width, height = SIZE[0] // 2, SIZE[1] // 2
    with studio(Game(world).world, (width, height)) as camera:
        for number, (time, origin, target) in enumerate(LANDMARK_VIEWS):
            session = posed(Game(world, time), "surface")
            look(session, origin, target)
            picture = Image.fromarray(camera.picture(session, hud=False))
            sheet.paste(picture, (number % 2 * width, number // 2 * height))
    sheet.save(IMAGES / "landmarks.jpg", quality=85)


def main() -> None:
    shoot_playground()
    shoot_landmarks()
    flight_pictures.collision().save(IMAGES / "collision.jpg", quality=88)
    for name, picture in zip(("orbit", "burn"), flight_pictures.in_orbit(SIZE)):
        picture.save(IMAGES / f"{name}.jpg", quality=88)
    game = Game(load_world("lantern"))
    with studio(game.world, SIZE) as camera:
        first, *rest = shoot(camera, Session(game))
    first.save(
        IMAGES / "tour.webp", save_all=True, append_images=rest, duration=1000 // FRAMES_A_SECOND, quality=62
    )


if __name__ == "__main__":
    main()
