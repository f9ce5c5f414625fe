"""What the keys for exploring do to a session."""

import math

from ballistics.kernels.vector import Y_AXIS, vec
from orbits.app.play import wording
from orbits.app.play.exploring.log_screen import LogScreen
from orbits.app.play.exploring.places import site_in_picture
from orbits.app.play.session import Session
from orbits.game.actions import Look
from orbits.game.exploring.logbook import Pin
from orbits.sim.assist.targets import cast_ray
from orbits.world.frames import rotate
from orbits.world.site import Site, site_toward

SAME_PIN = 0.04
"""Half-heights of the picture."""
PIN_UNDERFOOT = 4.0


def toggle_finder(session: Session) -> None:
    expedition = session.expedition
    if session.game.world.level.landmarks:
        expedition.finder.toggle()
    else:
        session.messages.say("This world has no signals; add a [[body.landmark]] to its file")


def toggle_telescope(session: Session) -> None:
    """On lowering it, you face what it showed."""
    telescope = session.rig.telescope
    if telescope.attitude and not (session.replay or session.player.seated):
        session.apply(Look(*session.player.turn_toward(rotate(telescope.attitude, Y_AXIS))))
    telescope.toggle()
    session.rig.ride(None)
    session.let_go(hover=True)


def open_log(session: Session) -> None:
    expedition, explorer = session.expedition, session.expedition.explorer
    expedition.logbook.sync()
    session.let_go()
    expedition.log = LogScreen(session.game.world, expedition.logbook, explorer.nearby or expedition.tracked)


def work_log(session: Session, key: str, action: str | None) -> None:
    """A key while the log is open, and the action that it is bound to."""
    expedition, log = session.expedition, session.expedition.log
    if not log or key == "escape" or action in ("log", "menu"):
        expedition.log = None
    elif key == "enter" and log.row and log.row.body:
        expedition.tracked = None if expedition.tracked == log.row.place else log.row.place
        expedition.log = None if expedition.tracked else log
    elif key == "delete" or action == "pin":
        log.unpin()
    else:
        log.move(key)


def toggle_pin(session: Session) -> None:
    """Under the map's pointer, in the middle of the telescope, or else where the player is."""
    expedition, view, camera, player = session.expedition, session.view, session.camera, session.player
    spots = {pin: spot.position(view) for pin, spot in expedition.pins.items()}
    if session.map_open or session.rig.telescope.raised:
        at = expedition.pointer if session.map_open else (0.0, 0.0)
        site, seen = site_in_picture(view, camera, *at), {pin: camera.project(spots[pin]) for pin in spots}
        site = site if session.map_open else _site_in_telescope(session) or site
        gaps = {pin: math.dist(place, at) / SAME_PIN for pin, place in seen.items() if place}
    else:
        sim, here = session.game.sim, player.position
        site = sim.world.site_at(player.body, here, sim.time) if player.body else None
        gaps = {
            pin: math.dist(position, view.frame_of(player).origin) / PIN_UNDERFOOT
            for pin, position in spots.items()
        }
    pin: Pin | None = min(gaps, key=gaps.__getitem__, default=None)
    if pin and gaps[pin] < 1:
        expedition.logbook.remove_pin(pin)
        session.messages.say(f"Took out pin {pin.number}", topic="pin")
    elif site:
        expedition.tracked = pin = expedition.logbook.add_pin(site)
        session.messages.say(f"Pin {pin.number} is on {wording.name(site.body)}", "good", "pin")
    else:
        session.messages.say("A pin needs a planet or moon to go in", topic="pin")


def _site_in_telescope(session: Session) -> Site | None:
    """Under what its middle is on, which may be a hill or a tower that stands clear of the horizon."""
    sim, camera = session.game.sim, session.camera
    hit, frame_id, _ = cast_ray(sim, session.player, camera.position, camera.forward)
    if hit and frame_id < len(sim.world.bodies) and not sim.world.bodies[frame_id].star:
        return site_toward(hit.body, vec(hit.local_position))
    return None
