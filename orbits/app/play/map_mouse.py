"""Dragging and clicking on the map."""

import math

from orbits.app.play import burn_handles, commands, flight_commands
from orbits.app.play.session import Session
from orbits.app.view.sightings import Sighting, clicked
from orbits.sim.entities.handles import NO_FRAME

DEGREES_PER_UNIT = 0.3
LONGEST_CLICK = 5.0
"""A press during which the pointer moves farther than this is a drag."""
DOUBLE_CLICK_SECONDS = 0.45


class MapMouse:
    def __init__(self) -> None:
        self.button: str | None = None
        """The one that is down."""
        self._dragged, self._since_click, self._last_clicked = 0.0, math.inf, NO_FRAME
        self._pointer = self._pressed_at = (math.inf, math.inf)
        self._grip: burn_handles.BurnGrip | None = None

    def point_at(self, x: float, y: float) -> None:
        """A point of the picture."""
        self._pointer = x, y

    def age(self, seconds: float) -> None:
        self._since_click += seconds

    def press(self, button: str) -> None:
        self.button, self._dragged, self._pressed_at, self._grip = button, 0.0, self._pointer, None

    def move(self, session: Session, right: float, down: float) -> None:
        """A drag turns the map, unless it began on the burn."""
        session.navigator.pointer = self._pointer
        if not self.button:
            return
        if not self._dragged and self.button == "mouse1" and not session.replay:
            self._grip = burn_handles.grip(session, *self._pressed_at)
        self._dragged += math.hypot(right, down)
        if self._grip:
            session.navigator.handle = self._grip.handle
            flight_commands.change_burn(session, burn_handles.dragged(session, self._grip, *self._pointer))
        else:
            session.map_view.orbit(right * DEGREES_PER_UNIT, -down * DEGREES_PER_UNIT)

    def release(self, session: Session, x: float, y: float) -> None:
        """At a point of the picture. The left button locks on, twice travels, and the right one focuses.

        On the ship's path, the left button places the burn.
        """
        button, self.button = self.button, None
        if self._dragged > LONGEST_CLICK or self._grip or not session.map_open:
            return
        target = clicked(session.sightings, x, y)
        if button == "mouse1" and not session.replay and _placed_burn(session, target, x, y):
            return
        if target is None:
            return
        if button == "mouse3" or session.replay:
            if target.frame_id < len(session.game.world.bodies):
                session.map_view.focus_on(session.game, target.frame_id)
        elif self._since_click < DOUBLE_CLICK_SECONDS and target.frame_id == self._last_clicked:
            if session.player.lock_id != target.frame_id:
                commands.lock_on(session, target)
            commands.travel(session)
        else:
            commands.lock_on(session, target)
            self._since_click, self._last_clicked = 0.0, target.frame_id


def _placed_burn(session: Session, target: Sighting | None, x: float, y: float) -> bool:
    """A body has the click if that is on it, or nearer to it than to the path."""
    if burn_handles.grip(session, x, y):
        return True
    if not (nearest := burn_handles.nearest_on_course(session, x, y)):
        return False
    time, miss = nearest
    is_body = target is not None and target.frame_id < len(session.game.world.bodies)
    off_body = math.hypot(target.x - x, target.y - y) - target.radius if target and is_body else math.inf
    if miss > burn_handles.GRIP_RADIUS or off_body < max(miss, burn_handles.GRIP_RADIUS / 2):
        return False
    flight_commands.move_burn(session, time)
    return True
