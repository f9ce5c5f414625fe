"""Noticing when a shot passes through one of a level's targets, or a player reaches it.

Things are seen ten times a second and at every bounce. Between two sightings, a path in the body's axes
is the parabola that leaves the first at its velocity, so no speed is too great.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from ballistics.kernels.vector import ZERO, Array, Vec, norm, vec
from orbits.arguments import LARGEST
from orbits.errors import plain
from orbits.flight.hits import Hit
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.projectile import Projectile, projectile_states
from orbits.sim.events import Event
from orbits.sim.physics.player_collision import HEIGHT, RADIUS
from orbits.sim.simulation import Simulation
from orbits.world.frames import Frame, local_point, local_velocity, unrotate, world_point
from orbits.world.level import NamedTarget

SHARES = np.linspace(0, 1, 9)[:, None]
"""Of the way between two sightings, at which the path is cut into chords."""
SUIT_SPHERES = np.linspace(RADIUS, HEIGHT - RADIUS, 5)[:, None, None]
MOST_LURCH = 3.0
"""Metres. A player who is farther than this from where they were heading has been put there."""
LONGEST_GAP = 1.0

Bounded = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
BoundedTriple = tuple[Bounded, Bounded, Bounded]


@dataclass
class Fix:
    """A sighting, in the world frame."""

    time: Bounded
    position: BoundedTriple
    velocity: BoundedTriple
    up: BoundedTriple = ZERO
    """A player's; a shot has none."""


@dataclass
class TargetProgress:
    reached: list[tuple[str, str]] = field(default_factory=list)
    """The names of each one's body and itself."""
    shots: dict[int, Fix] = field(default_factory=dict)
    players: dict[int, Fix] = field(default_factory=dict)

    def fits(self, sim: Simulation) -> bool:
        fixes = (*self.shots.values(), *self.players.values())
        return all(0 <= index < len(sim.projectiles) for index in self.shots) and all(
            abs(sim.time - fix.time) < LONGEST_GAP for fix in fixes
        )


class TargetInSight(NamedTuple):
    name: str
    position: Vec
    radius: float
    distance: float
    reached: bool


class TargetGroup:
    """One body's."""

    def __init__(self, body: str, targets: list[NamedTarget]) -> None:
        self.body, self.names = body, [target.name for target in targets]
        self.points = np.array([target.point for target in targets])
        self.radii = np.array([target.radius for target in targets])

    def approached(self, befores: list[Fix], afters: list[Fix], first: Frame, last: Frame) -> list[int]:
        """Of many shots seen at the same two times, the few that come near enough for `entered` to matter."""
        position, velocity, later = (
            Vec(*np.array(rows).T)
            for rows in (
                [fix.position for fix in befores],
                [fix.velocity for fix in befores],
                [fix.position for fix in afters],
            )
        )
        start, end = np.transpose(local_point(first, position)), np.transpose(local_point(last, later))
        lead = np.transpose(local_velocity(first, position, velocity)) * (afters[0].time - befores[0].time)
        reach = np.linalg.norm(lead, axis=1) + np.linalg.norm(end - start - lead, axis=1)
        gaps = np.linalg.norm(start[:, None] - self.points, axis=2) - self.radii
        return list(map(int, np.flatnonzero(gaps.min(axis=1) <= reach)))

    def entered(self, before: Fix, after: Fix, first: Frame, last: Frame) -> Iterator[str]:
        """The targets that a path goes into from outside, given the body's frame at either end of it."""
        start, end = local_point(first, Vec(*before.position)), local_point(last, Vec(*after.position))
        lead = local_velocity(first, Vec(*before.position), Vec(*before.velocity)) * (
            after.time - before.time
        )
        bend, is_player = end - start - lead, any(after.up)
        appeared = is_player and (before is after or norm(bend) > MOST_LURCH + norm(lead))
        if appeared:
            start, lead, bend = end, ZERO, ZERO
        reach = self.radii + norm(lead) + norm(bend) + HEIGHT * is_player
        near = np.flatnonzero(np.linalg.norm(self.points - start, axis=1) <= reach)
        if not len(near):
            return
        paths = (np.array(start) + SHARES * lead + SHARES**2 * bend)[None]
        if is_player:
            was, now = unrotate(first.attitude, Vec(*before.up)), unrotate(last.attitude, Vec(*after.up))
            paths = paths + SUIT_SPHERES * ((1 - SHARES) * (now if appeared else was) + SHARES * now)
        for row in near.tolist():
            offsets, radius = paths - self.points[row], self.radii[row] + RADIUS * is_player
            if _closest(offsets) <= radius and (
                appeared or np.linalg.norm(offsets[:, 0], axis=1).min() > radius
            ):
                yield self.names[row]


def _closest(paths: Array) -> float:
    """How near the origin any of (paths, points, 3) lines comes."""
    starts, chords = paths[:, :-1], np.diff(paths, axis=1)
    along = np.clip(-np.vecdot(starts, chords) / np.maximum(np.vecdot(chords, chords), 1e-30), 0, 1)
    return float(np.linalg.norm(starts + along[..., None] * chords, axis=2).min())


class TargetWatch:
    """Those that are the goals of challenges are left to the challenges."""

    def __init__(self, sim: Simulation, progress: TargetProgress) -> None:
        self._sim, self._progress = sim, progress
        by_body = ((body, sim.world.level.open_targets(body.index)) for body in sim.world.bodies)
        self._groups = [TargetGroup(body.name, targets) for body, targets in by_body if targets]
        if not self._groups:
            # The last targets may have gone in a merger, and nothing would renew these sightings.
            progress.shots, progress.players = {}, {}
        self._left = {(group.body, name) for group in self._groups for name in group.names}
        self.count = len(self._left)
        self._left.difference_update(progress.reached)

    @property
    def left(self) -> int:
        return len(self._left)

    def near(self, point: Vec, t: float, most: int) -> list[TargetInSight]:
        """The targets nearest a world point, nearest first."""
        found = []
        for group in self._groups:
            frame = self._sim.world.frame(group.body, t)
            distances = np.linalg.norm(group.points - local_point(frame, point), axis=1)
            rows = distances.argsort()[:most]
            columns = rows, group.points[rows], group.radii[rows], distances[rows]
            for row, local, radius, distance in zip(*(column.tolist() for column in columns)):
                name, position = group.names[row], world_point(frame, Vec(*local))
                reached = (group.body, name) not in self._left
                found.append(TargetInSight(name, position, radius, distance, reached))
        return sorted(found, key=lambda target: target.distance)[:most]

    def nearest_left(self, point: Vec, within: float) -> TargetInSight | None:
        nearest = self.near(point, self._sim.time, self.count - self.left + 1)
        return next((target for target in nearest if not target.reached and target.distance < within), None)

    def follow(self, shot: Projectile) -> None:
        if self._groups:
            self._progress.shots[shot.index] = Fix(self._sim.time, vec(shot.position), vec(shot.velocity))

    def note_hit(self, shot: Projectile, hit: Hit) -> None:
        if shot.index in self._progress.shots:
            self._move_shot(shot, Fix(hit.time, vec(hit.position), vec(shot.velocity)))

    def look(self) -> None:
        if not self._groups:
            return
        sim, progress = self._sim, self._progress
        self._move_shots()
        for player in sim.players:
            now = Fix(sim.time, vec(player.position), vec(player.velocity), vec(player.up))
            before, progress.players[player.index] = progress.players.get(player.index, now), now
            self._announce("Reached" if len(sim.players) == 1 else f"{player.name} reached", before, now)

    def _move_shots(self) -> None:
        sim, fixes, now = self._sim, self._progress.shots, self._sim.time
        moves: dict[float, tuple[list[Fix], list[Fix]]] = {}
        for (index, before), shot in zip(list(fixes.items()), projectile_states(sim, list(fixes))):
            # The pool may have given a shot's place to a ball from the turret.
            if thrown := shot.thrower_id != NO_FRAME:
                fixes[index] = after = Fix(now, shot.position, shot.velocity)
                befores, afters = moves.setdefault(before.time, ([], []))
                befores.append(before)
                afters.append(after)
            if not thrown or shot.stopped:
                del fixes[index]
        for group, (then, (befores, afters)) in itertools.product(self._groups, moves.items()):
            first, last = sim.world.frame(group.body, then), sim.world.frame(group.body, now)
            for row in group.approached(befores, afters, first, last):
                self._report("Hit", group, group.entered(befores[row], afters[row], first, last))

    def _move_shot(self, shot: Projectile, now: Fix) -> None:
        before = self._progress.shots.pop(shot.index)
        if not shot.stopped:
            self._progress.shots[shot.index] = now
        self._announce("Hit", before, now)

    def _announce(self, verb: str, before: Fix, after: Fix) -> None:
        for group in self._groups:
            first, last = (self._sim.world.frame(group.body, fix.time) for fix in (before, after))
            self._report(verb, group, group.entered(before, after, first, last))

    def _report(self, verb: str, group: TargetGroup, names: Iterable[str]) -> None:
        for name in names:
            if (key := (group.body, name)) in self._left:
                self._left.remove(key)
                self._progress.reached.append(key)
            tally = f"{self.count - self.left} of {self.count} targets"
            self._sim.announce(Event("notice", self._sim.time, f"{verb} {plain(name)}: {tally}"))
