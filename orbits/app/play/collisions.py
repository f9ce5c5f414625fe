"""Looking out for collisions: the countdown to a merger, the way back to before it, and news of a wreck."""

import math
from typing import Any, NamedTuple

from ballistics.kernels.vector import vec
from orbits.app.play import wording
from orbits.errors import InputError
from orbits.game.game import Game
from orbits.sim.assist.aim_assist import foresight
from orbits.sim.entities.player import Player
from orbits.sim.entities.ship import Ship
from orbits.sim.events import Event
from orbits.world.frames import local_point
from orbits.world.remnants import Merger, scar_of

HORIZON = 300.0
"""Seconds ahead at which a collision is announced."""
REAL_TIME = 5.0
"""Warp is down to 1× this many seconds before."""
REWIND = 20.0
"""Seconds before."""
MOST_REWINDS = 16
AFTERMATH_SECONDS, WRECK_SECONDS = 20.0, 10.0


class Bulletin(NamedTuple):
    headline: str
    advice: str
    """It names keys by their actions, in braces."""


class CollisionWatch:
    def __init__(self) -> None:
        self.coming: Merger | None = None
        """Once it is within the horizon."""
        self.checkpoints: list[dict[str, Any]] = []
        """Snapshots from shortly before each collision so far, oldest first."""
        self._found: Merger | None = None
        self._clear_until = -math.inf
        self._checkpoint: dict[str, Any] | None = None
        self._worth_keeping = False
        self._latest: Event | None = None
        self._wreck: tuple[float, list[Player]] = -math.inf, []
        """When a ship was last lost, and who was aboard."""

    def look(self, game: Game) -> None:
        """A little farther in each frame, so that none has much to integrate."""
        world, now = game.world, game.sim.time
        if world.released_at is None:
            return
        if not self._found and self._clear_until < now + foresight(world, HORIZON):
            start = max(self._clear_until, now)
            self._clear_until = start + world.look_ahead
            try:
                self._found = world.next_merger(start, self._clear_until)
            except InputError:  # the game says so itself, if it gets that far
                self._clear_until = math.inf
        if self._found and self._found.time - now <= HORIZON:
            self.coming = self._found
            if self._checkpoint is None and self._found.time - now <= REWIND:
                self._checkpoint = game.snapshot()
                # One on the heels of another would come again before the player could rewind past it.
                self._worth_keeping = self._found.time - now > REAL_TIME or not self.checkpoints

    @property
    def imminent(self) -> Merger | None:
        """The coming one, in its last REWIND seconds."""
        return self.coming if self._checkpoint else None

    def warp_room(self, now: float) -> float:
        """Seconds that may still be hurried through."""
        return max(self.coming.time - now - REAL_TIME, 0.0) if self.coming else math.inf

    def notice(self, event: Event) -> None:
        if isinstance(ship := event.subject, Ship) and event.kind in ("crash", "burn"):
            time, crew = self._wreck
            self._wreck = event.time, ship.crew + crew * (time == event.time)
        if not event.merger:
            return
        if self._checkpoint and self._worth_keeping:
            self.checkpoints = [*self.checkpoints, self._checkpoint][-MOST_REWINDS:]
        self.coming = self._found = self._checkpoint = None
        self._clear_until, self._latest = -math.inf, event

    def rewound(self, game: Game) -> Game:
        """The game as it was before the latest collision."""
        if not self.checkpoints:
            raise InputError("There has been no collision to rewind to")
        return Game.restored(self.checkpoints[-1], like=game.world)

    def bulletins(self, player: Player, can_rewind: bool, on_map: bool = False) -> list[Bulletin]:
        found, latest, now = [], self._latest, player.sim.time
        if latest and now - latest.time < AFTERMATH_SECONDS:
            advice = ["The ground melted, and you were carried clear."] * _among(player, latest)
            advice += ["{rewind} rewinds to before it."] * (can_rewind and bool(self.checkpoints))
            found.append(Bulletin(f"{latest.message}.", " ".join(advice)))
        if now - self._wreck[0] < WRECK_SECONDS and player.sim.world.start:
            aboard = player in self._wreck[1]
            advice = ["You go back there, unhurt." if aboard else "{home} takes you there."]
            found.append(Bulletin("The ship is lost, and there is a new one at the start.", *advice))
        if merger := self.coming:
            left = wording.clock(math.ceil(merger.time - now))
            headline = f"{wording.name(merger.absorbed)} will hit {wording.name(merger.survivor)} in {left}."
            danger = "The ground here will melt. " * _is_in_the_way(player, merger)
            found.append(Bulletin(headline, (danger + "The map, {map}, shows where." * (not on_map)).strip()))
        return found


def _among(player: Player, event: Event) -> bool:
    return (player.ship or player) in event.stranded


def _is_in_the_way(player: Player, merger: Merger) -> bool:
    world, traveller = player.sim.world, player.ship or player
    if not traveller.grounded or traveller.body != merger.survivor:
        return traveller.grounded and traveller.body == merger.absorbed
    scar = scar_of(merger, world.body(merger.survivor), world.body(merger.absorbed))
    ground = world.frame(merger.survivor, player.sim.time)
    return bool(scar and scar.covers(local_point(ground, vec(traveller.position))))
