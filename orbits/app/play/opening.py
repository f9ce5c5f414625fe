"""The first view and words of a new game."""

from ballistics.kernels.vector import ZERO, Vec, vec
from orbits.app.play.exploring.expedition import Plaque
from orbits.app.play.exploring.log_screen import tally
from orbits.app.play.session import Session
from orbits.game.actions import Look
from orbits.world.bodies import Body
from orbits.world.exploring_schema import split_place
from orbits.world.frames import world_point
from orbits.world.names import name_key
from orbits.world.world import World

SKY_SHARE = 0.25
"""Of the field of view: how far above the middle something in the sky is put."""


def open_world(session: Session) -> None:
    """As its file's `[opening]` says."""
    world, player, body = session.game.world, session.player, None
    if not (opening := world.spec.opening):
        return
    if opening.facing:
        body, point = _place(world, opening.facing)
        goal = world_point(world.frame(body.name, session.game.sim.time), point)
        # The body underfoot is for the map to face.
        if body.name != player.body or any(point):
            right, up = player.turn_toward(goal - vec(player.eye))
            lowering = min(max(player.pitch_deg + up, 0.0), SKY_SHARE * session.fov_deg)
            session.apply(Look(right, up - lowering))
    if opening.overlay:
        session.map_view.toggle(opening.overlay)
    # On a first launch, the map's kernels are still being compiled.
    if opening.view == "map" and session.kernels_ready:
        open_map(session, body, opening.map_distance)
    if opening.words:
        session.expedition.read(Plaque("Welcome to", world.name, opening.words))


def welcome_back(session: Session, has_save: bool) -> None:
    """Say what has been kept from earlier games, in place of the opening's words."""
    world, expedition = session.game.world, session.expedition
    entries, words = expedition.logbook.entries, list[str]()
    if entries.landmarks or entries.records or entries.pins:
        words.append(f"Your log ({{log}}) has {tally(world, expedition.logbook) or 'your pins'}.")
    if has_save:
        words.append("{load} goes on from your quick save.")
    if words:
        expedition.read(Plaque("Welcome back to", world.name, " ".join(words)))


def open_map(session: Session, focus: Body | None, distance: float | None) -> None:
    """With no `focus`, on the whole system."""
    session.map_open, map_view = True, session.map_view
    map_view.open(session.game)
    if focus:
        map_view.focus_on(session.game, focus.index)
    else:
        map_view.show_all(session.game)
    if distance:
        map_view.zoom_to(distance)


def _place(world: World, text: str) -> tuple[Body, Vec]:
    """BODY, BODY:LANDMARK or BODY:TARGET, as the body and a point in its axes."""
    name, part = split_place(text, (body.name for body in world.bodies))
    body, level = world.body(name or ""), world.level
    points = {name_key(each.name): each.point for each in level.targets[body.index]}
    points |= {name_key(each.spec.name): each.point for each in level.landmarks if each.body == body.name}
    return body, points.get(name_key(part), ZERO)
