"""Running a game while watching its active player find landmarks and try challenges."""

import math

from ballistics.kernels.vector import Vec, norm
from orbits.game.exploring.attempts import Attempt, AttemptResult, Fate
from orbits.game.exploring.logbook import Logbook
from orbits.game.game import Game
from orbits.sim.entities.projectile import Projectile
from orbits.sim.events import Event
from orbits.sim.simulation import AGENT_TICKS
from orbits.sim.state import DT
from orbits.world.frames import local_point
from orbits.world.level import Challenge, Landmark

MOST_SHOTS = 32
"""Older attempts by shots are forgotten."""


class Explorer:
    """It changes nothing in the game, so saves and replays know nothing of it."""

    def __init__(self, game: Game, logbook: Logbook) -> None:
        self.game, self.logbook = game, logbook
        self.results: list[Landmark | AttemptResult] = []
        """Landmarks just found and attempts just ended, for whoever shows them to take."""
        self._survey()

    def step(self, ticks: int = 1) -> list[Event]:
        """As `Game.step`."""
        sim, events = self.game.sim, list[Event]()
        if not (self._regions and ticks > 0):
            return self.game.step(ticks)
        if self.marks:
            self._note_shots()
        while ticks > 0:
            count = min(ticks, AGENT_TICKS - sim.ticks % AGENT_TICKS)
            fresh, ticks = self.game.step(count), ticks - count
            events += fresh
            if sim.world.level is not self._level:
                self._survey()
            for attempt in self.journeys.values():
                attempt.meter(count * DT)
            for event in fresh if self.shots else ():
                self._note_hit(event)
            if sim.ticks % AGENT_TICKS == 0:
                self._look()
        return events

    def _survey(self) -> None:
        """Start afresh, in the world as it is now."""
        self._level = level = self.game.world.level
        self.journeys: dict[Challenge, Attempt] = {}
        """The attempts of the player and of the ship."""
        self.shots: list[Attempt] = []
        self.marks: list[Challenge] = []
        """Those on whose mark the player is."""
        self.nearby: Landmark | None = None
        by_body: dict[str, list[tuple[Landmark | Challenge, float]]] = {}
        for place in level.landmarks + level.challenges:
            by_body.setdefault(place.body, []).append((place, place.spec.radius))
        self._regions = [
            (self.game.world.body(name), max(norm(at.point) + radius for at, radius in places), places)
            for name, places in by_body.items()
        ]
        """Each body that has places, how far they reach from its centre, and each with its radius."""

    def _look(self) -> None:
        player, here = self.game.active_player, self._places_here()
        if not (here or self.journeys or self.shots):
            self.nearby, self.marks = None, []
            return
        self.nearby = next((place for place in here if isinstance(place, Landmark)), None)
        for place in here:
            if isinstance(place, Landmark) and self.logbook.advance(place, "found"):
                self.results.append(place)
        self.marks = [place for place in here if isinstance(place, Challenge) and self._is_ready(place)]
        for attempt in [*self.journeys.values(), *self.shots]:
            restarts = attempt.challenge in self.marks and attempt not in self.shots
            if not restarts and (attempt in self.shots or attempt.challenge in self.journeys):
                self._settle(attempt, attempt.look())
        for challenge in self.marks:
            if not challenge.spec.hit:
                self.journeys[challenge] = Attempt(challenge, player, player.ship or player)

    def _places_here(self) -> list[Landmark | Challenge]:
        sim, player, found = self.game.sim, self.game.active_player, list[Landmark | Challenge]()
        position, centres = player.position.tolist(), sim.body_positions.tolist()
        for body, reach, places in self._regions:
            if math.dist(position, centres[body.index]) > reach:
                continue
            if player.parent_id == body.index:
                point = player.local_position
            else:
                point = local_point(sim.world.frame(body.name, sim.time), Vec(*position))
            found += [place for place, radius in places if math.dist(point, place.point) <= radius]
        return found

    def _is_ready(self, challenge: Challenge) -> bool:
        player = self.game.active_player
        if challenge.spec.land:
            return bool(player.ship and player.ship.landed == challenge.body)
        return not player.ship and bool(challenge.spec.hit or player.grounded or player.weightless)

    def _note_shots(self) -> None:
        """Those fired since the last tick are still at the muzzle."""
        if not any(challenge.spec.hit for challenge in self.marks):
            return
        sim, player = self.game.sim, self.game.active_player
        fired = [
            shot
            for shot in sim.newest_in_flight(MOST_SHOTS)
            if shot.launch_time == sim.time and shot.thrower_id == player.frame_id
        ]
        # The player may have been moved since the last look.
        for challenge in self._places_here() if fired else ():
            if isinstance(challenge, Challenge) and challenge.spec.hit:
                self.shots += [Attempt(challenge, player, shot) for shot in fired]
        del self.shots[:-MOST_SHOTS]

    def _note_hit(self, event: Event) -> None:
        if event.hit and isinstance(shot := event.subject, Projectile) and not shot.expired:
            for attempt in [attempt for attempt in self.shots if attempt.mover is shot]:
                self._settle(attempt, attempt.note_hit(event.hit))

    def _settle(self, attempt: Attempt, fate: Fate) -> None:
        challenge, overrun = attempt.challenge, attempt.overrun
        if fate == "going" and not overrun:
            return
        outcome = AttemptResult(challenge, attempt.scores, overrun, self.logbook.best(challenge))
        if attempt in self.shots:
            self.shots.remove(attempt)
        else:
            del self.journeys[challenge]
        if overrun and attempt.under_way:
            self.results.append(outcome)
        elif fate == "won" and not overrun:
            self.logbook.note_win(challenge, outcome.scores)
            self.results.append(outcome)
            for other in self.journeys.values():
                other.outdone |= other.challenge.point == challenge.point
