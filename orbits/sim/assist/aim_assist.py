"""Aim assist: point at something, and the shot is solved afresh every frame."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ballistics.kernels.vector import Z_AXIS, Array, norm, vec
from orbits.aiming.aim_point import AimPoint, site_point
from orbits.aiming.direct_arcs import SMALL_CHANGE, uniform_arc
from orbits.aiming.fan import Fan
from orbits.aiming.goals import AimGoal, Answer, AnyRoute, FixedApex, FixedSpeed, FixedTime
from orbits.aiming.matching import perfected
from orbits.aiming.problem import AimProblem, Launch, Shooter
from orbits.aiming.request import shooter_at
from orbits.aiming.solver import solve
from orbits.aiming.tracker import ShotTracker
from orbits.arguments import number
from orbits.flight.space import cabin_distance
from orbits.sim.assist.targets import Target, pick_target
from orbits.sim.entities.player import Player
from orbits.sim.entities.projectile import Projectile
from orbits.sim.simulation import Simulation
from orbits.world.frames import local_point
from orbits.world.site import Site
from orbits.world.world import World

SPARE_SPOTS = ((90, 0), (-90, 0), (0, 0), (0, 90), (0, 180), (0, 270))
"""Latitudes and longitudes to try on a body where any spot will do."""
ARC_RETRY_SECONDS = 0.25
MOST_SEGMENTS = 100
"""Well within what a free world keeps in hand."""


@dataclass(frozen=True, eq=False)
class AimResult:
    """True if there is a shot. Otherwise `reason` says why not."""

    status: Literal["ready", "searching", "out of range", "no target"]
    reason: str = ""
    needed_speed: float | None = None
    velocity: Array | None = None
    """In world axes and relative to the shooter, as `Simulation.throw` takes it."""
    time: float = 0.0
    impact: Array | None = None
    """Where the target will be, in the world frame."""

    def __bool__(self) -> bool:
        return self.status == "ready"

    @property
    def speed(self) -> float:
        return 0.0 if self.velocity is None else norm(vec(self.velocity))


class AimAssist:
    """A player's aim assist. Call `point` and `update` every frame, and `fire` on the trigger.

    A shot by the same body or inside a cabin is answered at once. One at another body, or with no direct
    arc through a level, needs a search. That runs on a thread if `background`; without one, the same
    questions always get the same answers.
    """

    def __init__(
        self,
        sim: Simulation,
        player: Player,
        kind: str = "arrow",
        speeds: tuple[float, float] = (15.0, 45.0),
        *,
        background: bool = True,
    ) -> None:
        self.sim, self.player, self._kind, self._background = sim, player, sim.world.kind(kind), background
        least = number("the least speed", speeds[0], 0)
        self._speeds = least, number("the greatest speed", speeds[1], max(least, 1e-3))
        self.goal: AimGoal = FixedSpeed(self._speeds[1])
        """To another body a fixed speed is a limit: the low arc is a quick one, the high a gentle one."""
        self.target: Target | None = None
        self._task: object = None
        """What is wanted, apart from the exact spot. While it stays the same, so do the next five."""
        self._longest, self._spares = 0.0, list[AimPoint]()
        self._last: tuple[AimPoint, Launch] | None = None
        self._tracker: ShotTracker | None = None
        self._failed: tuple[float, AimPoint | None, Answer] = -math.inf, None, Answer()
        """When the direct arc through a level last failed, at what, and why."""

    def point(self, eye: ArrayLike, direction: ArrayLike) -> Target | None:
        """Take what a view ray points at as the target. Stop calling this to stay locked on."""
        old, new = self.target, pick_target(self.sim, self.player, eye, direction)
        same_speck = old and new and old.anywhere and new.anywhere and old.name == new.name
        self.target = old if same_speck else new
        return self.target

    def update(self) -> AimResult:
        """The shot at the target from where the player is now."""
        if self.target is None:
            return AimResult("no target", "no target")
        goal, shooter, point = self.goal, self._shooter(), self.target.aim_point.raised(self._kind.radius)
        if isinstance(goal, FixedSpeed):
            goal = replace(goal, speed=min(max(goal.speed, shooter.least_speed), shooter.most_speed))
        if (task := (goal, shooter.home, point.frame_id, self.target.anywhere)) != self._task:
            self._begin(task, AimProblem(self.sim.scenery, shooter, point, 1.0), self.target.anywhere)
        problem = AimProblem(self.sim.scenery, shooter, point, self._longest)
        if isinstance(goal, FixedTime) and goal.seconds > self._longest:
            answer: Answer | None = Answer(reason=f"no flight may take longer than {self._longest:g} s")
        elif shooter.cabin or (problem.stays_home and not self.target.anywhere):
            answer = self._in_level(problem, goal) if problem.in_level else self._nearby(problem, goal)
        else:
            answer, point = self._distant(problem, goal)
        if answer is None:
            return AimResult("searching", "searching")
        if not answer.launches:
            return AimResult("out of range", answer.reason, answer.needed_speed)
        velocity, time, *_ = answer.launches[0]
        impact = point.at(problem.space, shooter.time + time)[0]
        return AimResult("ready", velocity=np.array(velocity), time=time, impact=np.array(impact))

    def fire(self) -> Projectile | None:
        """Throw the solved shot. With none, nothing fires."""
        velocity = self.update().velocity
        return None if velocity is None else self.sim.throw(self.player, velocity, kind=self._kind.name)

    def _shooter(self) -> Shooter:
        sim, ship, (position, velocity) = self.sim, self.player.ship, self.player.muzzle
        home = int(sim.world.field(position[None], sim.time)["dominant"][0])
        inside = ship and cabin_distance(ship.collider, local_point(ship.frame, vec(position))) < 0.0
        cabin = (
            (ship.frame, Z_AXIS * -(ship.cabin_gravity * self._kind.gravity_scale))
            if ship and inside
            else None
        )
        start = sim.time, vec(position), vec(velocity)
        return Shooter(*start, home, self._kind, *self._speeds, self.player.frame_id, cabin)

    def _begin(self, task: object, problem: AimProblem, anywhere: bool) -> None:
        if self._tracker:
            self._tracker.cancel()
        self._task, self._last, self._tracker = task, None, None
        self._failed = -math.inf, None, Answer()
        self._longest = foresight(problem.world, problem.default_longest)
        spots = [Site(problem.chains[1][0].name, *spot) for spot in SPARE_SPOTS if anywhere]
        self._spares = [site_point(problem.world, spot, self._kind.radius) for spot in spots]

    def _nearby(self, problem: AimProblem, goal: AimGoal) -> Answer:
        ship, near = self.player.ship, None
        if problem.shooter.cabin and ship:
            if cabin_distance(ship.collider, local_point(ship.frame, problem.target(0.0)[0])) > 0.0:
                return Answer(reason="from inside the cabin, aim at something in it")
        elif self._last:
            point, arc = self._last
            moved = norm(point.point - problem.aim_point.point)
            near = arc if moved < SMALL_CHANGE * arc.speed * min(arc.time, 1.0) else None
        answer = solve(problem, goal, near)
        self._last = (problem.aim_point, answer.arc) if answer.arc else None
        return answer

    def _in_level(self, problem: AimProblem, goal: AimGoal) -> Answer | None:
        """The direct arc if that will do, and otherwise whatever way a search finds through the level."""
        now, point, (then, spot, direct) = problem.shooter.time, problem.aim_point, self._failed
        # It is too slow to fail in every frame.
        if not (0.0 <= now - then < ARC_RETRY_SECONDS and (direct.arc is None or spot == point)):
            direct = self._nearby(problem, goal)
            if direct.launches or problem.shooter.cabin or isinstance(goal, FixedApex):
                return direct
            self._failed = now, point, direct
        searched = self._distant(problem, goal)[0]
        return direct if searched and not searched.launches else searched

    def _distant(self, problem: AimProblem, goal: AimGoal) -> tuple[Answer | None, AimPoint]:
        shooter, point = problem.shooter, problem.aim_point
        if isinstance(goal, FixedApex):
            return Answer(reason="an arc to another body has no apex: choose a speed or a time"), point
        if isinstance(goal, FixedSpeed):
            route = AnyRoute("gentle" if goal.high else "quick", depth="conics")
            if shooter.least_speed == shooter.most_speed:
                route, shooter = route._replace(speed=goal.speed), replace(shooter, least_speed=0.0)
            shooter = replace(shooter, most_speed=goal.speed)
        else:
            route = AnyRoute(seconds=goal.seconds, depth="conics")
        self._tracker = self._tracker or ShotTracker(route, self._longest, background=self._background)
        answer = self._tracker.update(problem.scenery, shooter, [point, *self._spares])
        return answer, self._tracker.aim_point or point


def foresight(world: World, seconds: float) -> float:
    """How much of a time can be foreseen in every frame: all of it, but in a very quick free world."""
    return min(seconds, MOST_SEGMENTS * world.look_ahead)


def warm_up(sim: Simulation) -> None:
    """Compile or load every kernel that aiming uses, so that the first shot does not wait for it."""
    world, body = sim.world, sim.world.bodies[0]
    here, there = (Site(body.name, 0, longitude, body.radius) for longitude in (0, 90))
    problem = AimProblem(sim.scenery, shooter_at(world, here, sim.time, 1e9), site_point(world, there), 1.0)
    solve(problem, FixedTime(1.0))
    perfected(problem, 1.0, np.ones(6))
    if world.level.zones or any(world.level.structures):
        fan = Fan(problem, AnyRoute(), 1.0, bool)
        fan.add(fan.scatter(1))
        fan.helm.hit(Z_AXIS, 0.5)
    # Out of range takes another kernel.
    for goal in (FixedTime(1.0), FixedApex(1.0), FixedSpeed(1e9), FixedSpeed(1e-3)):
        uniform_arc(problem, goal, world.frame(body.name, sim.time), -Z_AXIS)
