"""One try at a challenge, from its mark until it is won or lost."""

import math
from dataclasses import dataclass
from typing import Literal

from ballistics.kernels.vector import ZERO, Vec, dot, norm, unit, vec
from orbits.flight.hits import Hit
from orbits.game.guide import Circuit
from orbits.game.target_watch import MOST_LURCH, Fix, TargetGroup
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.ship import Ship
from orbits.sim.parking import FOOTPRINT
from orbits.sim.physics.player_collision import HEIGHT
from orbits.sim.physics.player_controls import JET_ACCELERATION
from orbits.world.exploring_schema import SCORES, Score
from orbits.world.frames import local_point
from orbits.world.level import Challenge

NEARLY_A_LAP = 0.9 * math.tau
"""Its thrower may have stepped back to meet a shot."""
SLACK = 1e-6
"""A shot at the limit's own speed is within it, whatever the rounding."""

Fate = Literal["going", "won", "lost"]


@dataclass(frozen=True)
class AttemptResult:
    challenge: Challenge
    scores: dict[Score, float]
    overrun: Score | None = None
    """The limit that it went past, if it did not win."""
    record_before: float | None = None


class Attempt:
    """`mover` is the shot, the player or the ship that has to get there."""

    def __init__(self, challenge: Challenge, player: Player, mover: Projectile | Player | Ship) -> None:
        self.challenge, self.player, self.mover = challenge, player, mover
        self._sim, self._fix = player.sim, _fix_of(mover)
        self._began, self._delta_v = self._fix.time, 0.0
        self._speed = 0.0
        if isinstance(mover, Projectile):
            # The thrower has recoiled since.
            self._speed = math.dist(mover.velocity, player.muzzle[1]) / (1 + mover.mass / player.mass)
        self._took_off = isinstance(mover, Projectile)
        self.outdone = False
        """Whether another that began on the same mark has been won, and so was the one meant."""
        spec, target = challenge.spec, challenge.target
        self._scored, self._limits = SCORES[spec.feat], spec.limits
        self._home = self._sim.world.body(challenge.body).index
        self._circuit = Circuit(unit(self._from_centre())) if spec.lap or spec.at_yourself else None
        self._target = TargetGroup(challenge.goal, [target]) if challenge.goal and target else None
        self._from_player: Vec | None = None

    @property
    def under_way(self) -> bool:
        """Until take-off it may be no attempt at all, but someone walking away from the mark."""
        return self._took_off and not self.outdone

    @property
    def scores(self) -> dict[Score, float]:
        figures = {"time": self._fix.time - self._began, "speed": self._speed, "delta_v": self._delta_v}
        return {score: figures[score] for score in self._scored}

    @property
    def overrun(self) -> Score | None:
        return next(
            (score for score, most in self._limits.items() if self.scores[score] > most + SLACK), None
        )

    @property
    def lap_share(self) -> float | None:
        return min(self._circuit.angle / math.tau, 1.0) if self._circuit else None

    def meter(self, seconds: float) -> None:
        """Count what the jets or thrusters have spent, having fired as they do now for so long."""
        if isinstance(mover := self.mover, Player):
            self._delta_v += norm(mover.firing) * JET_ACCELERATION * seconds
        elif isinstance(mover, Ship):
            self._delta_v += norm(mover.firing) * mover.autopilot.full_acceleration * seconds

    def look(self) -> Fate:
        mover = self.mover
        if isinstance(mover, Projectile) and mover.expired:
            return "lost"
        before, self._fix = self._fix, _fix_of(mover)
        if self._circuit:
            self._circuit.go_to(self._from_centre())
        if isinstance(mover, Projectile):
            arrived, lost = self._passes_goal(before) or self._passes_player(), mover.stopped
        elif _was_moved(before, self._fix):
            return "lost"
        elif isinstance(mover, Player):
            self._took_off |= not mover.grounded
            arrived, lost = self._passes_goal(before) or self._stands_on_goal(mover), mover.ship is not None
        else:
            self._took_off |= not mover.grounded
            arrived, lost = self._rests_at_goal(mover), mover.wrecked
        return "won" if arrived and self._has_lapped() else "lost" if lost else "going"

    def note_hit(self, hit: Hit) -> Fate:
        """A ball may bounce on its way to a target, but a lap has to be flown."""
        challenge = self.challenge
        before, self._fix = self._fix, Fix(hit.time, vec(hit.position), vec(self.mover.velocity))
        struck = not self._target and hit.body == (challenge.goal or self.player.name)
        if (struck or self._passes_goal(before)) and self._has_lapped():
            return "won"
        return "going" if self._has_lapped() and challenge.goal else "lost"

    def _has_lapped(self) -> bool:
        return not self._circuit or self._circuit.angle >= NEARLY_A_LAP

    def _from_centre(self) -> Vec:
        return Vec(*self._fix.position) - vec(self._sim.body_positions[self._home])

    def _passes_goal(self, before: Fix) -> bool:
        if not self._target:
            return False
        frames = (self._sim.world.frame(self._target.body, fix.time) for fix in (before, self._fix))
        return any(self._target.entered(before, self._fix, *frames))

    def _passes_player(self) -> bool:
        if not (within := self.challenge.spec.within) or (self.lap_share or 0) < 0.75:
            return False
        middle = vec(self.player.position + self.player.up * (HEIGHT / 2))
        end = Vec(*self._fix.position) - middle
        start, self._from_player = self._from_player or end, end
        chord = end - start
        along = min(max(-dot(start, chord) / max(dot(chord, chord), 1e-30), 0.0), 1.0)
        return norm(start + chord * along) <= within

    def _stands_on_goal(self, player: Player) -> bool:
        return not self._target and player.floor_id == self._sim.world.body(self.challenge.goal or "").index

    def _rests_at_goal(self, ship: Ship) -> bool:
        goal, target = self.challenge.goal, self.challenge.target
        if not goal or ship.wrecked or ship.landed != goal:
            return False
        place = local_point(self._sim.world.frame(goal, self._sim.time), vec(ship.position))
        return not target or norm(place - target.point) <= target.radius + FOOTPRINT / 2


def _fix_of(mover: Projectile | Player | Ship) -> Fix:
    up = vec(mover.up) if isinstance(mover, Player) else ZERO
    return Fix(mover.sim.time, vec(mover.position), vec(mover.velocity), up)


def _was_moved(before: Fix, after: Fix) -> bool:
    """Whether it was put there, as by travel from the map."""
    seconds, velocity = after.time - before.time, Vec(*before.velocity)
    lurch = math.dist(after.position, Vec(*before.position) + velocity * seconds)
    return lurch > MOST_LURCH + math.dist(after.velocity, velocity) * seconds
