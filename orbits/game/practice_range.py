"""The working parts of the practice range. Their vectors are in the axes of the body that they stand on."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from ballistics.kernels.vector import ZERO, Vec, capped, cross, dot, norm, unit, vec
from orbits.aiming.aim_point import AimPoint
from orbits.aiming.direct_arcs import uniform_arc
from orbits.aiming.goals import FixedApex, FixedSpeed, FixedTime
from orbits.aiming.problem import AimProblem, Shooter
from orbits.aiming.solver import solve
from orbits.game.range_layout import MARK, PAD, TURRET, scale_on
from orbits.sim.entities.player import Player, whereabouts
from orbits.sim.events import Event
from orbits.sim.simulation import AGENT_TICKS, Simulation
from orbits.sim.state import DT
from orbits.world.bodies import Body
from orbits.world.frames import (
    Frame,
    felt_gravity,
    perpendicular,
    rotate,
    shortest_turn,
    turn,
    unrotate,
    world_point,
    world_velocity,
)
from orbits.world.solids import Solid

ACT_SECONDS = AGENT_TICKS * DT
PAD_APEX = 8.0
TURRET_RANGE = 13.0
"""Of a ball over level ground. The start is well outside it."""
TURRET_SIGHT = 1.2 * TURRET_RANGE
TURRET_TURN_RATE = math.radians(100)
PIVOT_HEIGHT = 1.25
"""Above the centre of the turret's post."""
RELOAD_ACTS = 18
CHEST = 1.1
LONGEST_FLIGHT = 60.0
MISS = 0.01

Component = Annotated[float, Field(ge=-1.001, le=1.001)]


class _Machine:
    def __init__(self, sim: Simulation, body: Body, place: Vec, sight: float) -> None:
        self.sim, self.body, self.place, self._sight = sim, body, place, sight

    def in_sight(self, places: list[tuple[Player, list[float]]]) -> list[Player]:
        """The players near it, nearest first."""
        near = {
            player: gap for player, place in places if (gap := math.dist(place, self.place)) < self._sight
        }
        if not near:
            return []
        return sorted(
            (player for player in near if player.parent_id == self.body.index), key=near.__getitem__
        )

    def _pose(self, origin: Vec, aim_point: AimPoint, kind: str) -> tuple[AimProblem, Frame, Vec]:
        """A throw from a point of the body; the body's frame; and the gravity felt halfway."""
        world, now = self.sim.world, self.sim.time
        frame = world.frame(self.body.name, now)
        start = world_point(frame, origin), world_velocity(frame, origin, ZERO)
        shooter, middle = (
            Shooter(now, *start, self.body.index, self.sim.world.kind(kind)),
            world_point(frame, (origin + aim_point.point) / 2),
        )
        gravity = felt_gravity(frame, middle, vec(world.gravity(middle, now)))
        return AimProblem(self.sim.scenery, shooter, aim_point, LONGEST_FLIGHT), frame, gravity


class JumpPad(_Machine):
    """Throws whoever stands on it, from wherever they stand, to the middle of its mark."""

    def __init__(self, sim: Simulation, body: Body, pad: Solid, mark: Solid) -> None:
        super().__init__(sim, body, _top_of(pad), pad.half_size.x)
        self.mark = _top_of(mark)

    def serve(self, player: Player) -> None:
        if not player.grounded:
            return
        # The air slows a player as it does a point.
        problem, frame, gravity = self._pose(
            player.local_position, AimPoint(self.body.index, self.mark), "point"
        )
        near = uniform_arc(problem, FixedApex(PAD_APEX), frame, gravity).arc
        if near and (arc := solve(problem, FixedTime(near.time), near).arc):
            player.push(np.array(problem.shooter.velocity + arc.velocity) - player.velocity)


@dataclass
class TurretState:
    barrel: tuple[Component, Component, Component]
    last_barrel: tuple[Component, Component, Component]
    """Where it pointed one act earlier."""
    reload: Annotated[int, Field(ge=0, le=1000)] = 0
    """Acts until it can fire."""


class Turret(_Machine):
    """Lobs balls at where the nearest player is going to be."""

    def __init__(self, sim: Simulation, body: Body, post: Solid) -> None:
        pivot = post.centre + unit(post.centre) * PIVOT_HEIGHT
        super().__init__(sim, body, pivot, TURRET_SIGHT * scale_on(body))
        resting = rotate(post.attitude, unit(Vec(0.0, 1.0, 0.6)))
        self.state = TurretState(resting, resting)

    def barrel(self, fraction: float = 1.0) -> Vec:
        """Its direction from `place`, moving smoothly, a fraction of the way through the last tick."""
        share = (self.sim.ticks % AGENT_TICKS + fraction) / AGENT_TICKS
        before = vec(self.state.last_barrel)
        return unit(before + (vec(self.state.barrel) - before) * share)

    def serve(self, player: Player | None) -> None:
        state = self.state
        state.last_barrel, state.reload = state.barrel, max(state.reload - 1, 0)
        if player is None or (solved := self._lead(player)) is None:
            return
        (shooter, velocity, wanted), barrel = solved, unit(vec(state.barrel))
        swing, most = shortest_turn(barrel, wanted, perpendicular(barrel)), TURRET_TURN_RATE * ACT_SECONDS
        state.barrel = rotate(turn(capped(swing, most)), barrel)
        if norm(swing) <= most and not state.reload:
            self.sim.launch(shooter.position, shooter.velocity + velocity, kind="ball", pooled=True)
            state.reload = RELOAD_ACTS

    def _lead(self, player: Player) -> tuple[Shooter, Vec, Vec] | None:
        """The shooter, the ball's velocity from it in world axes, and that direction in the body's."""
        up = unit(player.local_position)
        chest = player.local_position + up * CHEST
        turning = cross(up, player.local_velocity) / norm(chest)
        walker = AimPoint(self.body.index, chest, turning=turning, since=self.sim.time)
        problem, frame, gravity = self._pose(self.place, walker, "ball")
        speed = math.sqrt(max(-dot(gravity, up), 0.0) * TURRET_RANGE * scale_on(self.body))
        goal = FixedSpeed(max(speed, 1e-3), miss=MISS)
        near = uniform_arc(problem, goal, frame, gravity).arc
        if not (near and (arc := solve(problem, goal, near).arc)):
            return None
        return problem.shooter, arc.velocity, unit(unrotate(frame.attitude, arc.velocity))


class PracticeRange:
    """The pad and the turret among a world's fixtures, either of which may be missing."""

    def __init__(self, sim: Simulation) -> None:
        found = {solid.name: (sim.world.body(name), solid) for name, solid in sim.world.fixtures}
        self.pad = JumpPad(sim, *found[PAD], found[MARK][1]) if PAD in found and MARK in found else None
        self.turret = Turret(sim, *found[TURRET]) if TURRET in found else None

    def act(self, sim: Simulation) -> None:
        if not (self.pad or self.turret):
            return
        places = list(zip(sim.players, whereabouts(sim).local_positions))
        if self.pad:
            for player in self.pad.in_sight(places):
                self.pad.serve(player)
        if self.turret:
            self.turret.serve(next(iter(self.turret.in_sight(places)), None))

    def notice(self, sim: Simulation, event: Event) -> None:
        pass


def _top_of(slab: Solid) -> Vec:
    return slab.centre + unit(slab.centre) * slab.half_size.z
