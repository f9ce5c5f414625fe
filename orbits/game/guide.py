"""The list of things to try, ticked off as the simulation sees them done."""

import itertools
import math
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace

from ballistics.kernels.vector import ZERO, Vec, norm, unit, vec
from orbits.game.range_layout import RUNNING_TARGET
from orbits.game.target_watch import Bounded, BoundedTriple, TargetProgress, TargetWatch
from orbits.game.weapons import FASTEST_CROSSING
from orbits.sim.entities.handles import NO_FRAME
from orbits.sim.entities.player import Player, whereabouts
from orbits.sim.entities.projectile import Projectile
from orbits.sim.events import Event
from orbits.sim.physics.clinging import FAINTEST_DOWN
from orbits.sim.physics.player_controls import RUN_SPEED, WALK_SPEED
from orbits.sim.simulation import Simulation
from orbits.sim.state import DT
from orbits.world.bodies import Body
from orbits.world.frames import shortest_turn

LOOK_TICKS = 30
LAP = 0.95 * math.tau
"""A walk that wanders turns through a little less than a whole circle about any one axis."""
LONGEST_WALK = 5000.0
LONGEST_ORBIT = 6 * 3600.0
ROUND_TO_THE_THROWER = 0.75 * math.tau
"""They turn with the ground, and may meet the shot early."""
ORBIT_ROOM = 2.0
"""An orbit may swell to this many gravity radii."""
CABIN_WALK = 2.0
STILL = 1e-3


@dataclass
class Circuit:
    """Progress round a body. Turns add as vectors, so going there and back, or in small circles, is none."""

    direction: BoundedTriple
    turned: BoundedTriple = ZERO

    @property
    def angle(self) -> float:
        return math.hypot(*self.turned)

    def go_to(self, offset: Vec, most: float = math.pi) -> None:
        """A step of more than `most` radians moves it on without counting."""
        before, self.direction = Vec(*self.direction), (direction := unit(offset))
        if norm(step := shortest_turn(before, direction, ZERO)) <= most:
            self.turned = Vec(*self.turned) + step


@dataclass
class TrackedShot:
    """A player's shot that is still flying."""

    body: str
    """The one that it was shot from, or the nearest."""
    circuit: Circuit | None
    """None once it has strayed too far to be in orbit."""


@dataclass
class Walk:
    """One player's progress on foot."""

    laps: dict[str, Circuit] = field(default_factory=dict)
    walked: Bounded = 0.0
    """The reading of the odometer at the last look."""


@dataclass
class Progress:
    """The whole crew's. Players and shots are named by their indices."""

    done: list[str] = field(default_factory=list)
    walks: dict[int, Walk] = field(default_factory=dict)
    shots: dict[int, TrackedShot] = field(default_factory=dict)
    cabin_walk: Bounded = 0.0
    placed_on: str | None = None
    """A body that someone was put on, and so has not landed on."""
    targets: TargetProgress = field(default_factory=TargetProgress)

    def fits(self, sim: Simulation) -> bool:
        names = {body.name for body in sim.world.original.bodies}
        return self.targets.fits(sim) and all(
            0 <= index < len(sim.projectiles) and shot.body in names for index, shot in self.shots.items()
        )


@dataclass(frozen=True)
class Task:
    key: str
    title: str
    done: bool


class Guide:
    def __init__(self, sim: Simulation, progress: Progress) -> None:
        self._sim, self.progress, world = sim, progress, sim.world
        self.home = world.body(world.start.body) if world.start else None
        self.moons = [body for body in world.bodies if _is_moon(body) and body is not self.home]
        """Those that can be landed on, the home planet's first."""
        self.moons.sort(key=lambda moon: moon.parent is not self.home)
        self.targets = TargetWatch(sim, progress.targets)
        self._titles = dict(self._offers())
        self._open = self._titles.keys() - progress.done

    @property
    def tasks(self) -> list[Task]:
        return [Task(key, title, key not in self._open) for key, title in self._titles.items()]

    def lap_share(self, player: Player) -> float:
        """How much of the way round the ground underfoot a player has come."""
        lap = self.progress.walks.get(player.index, Walk()).laps.get(player.body or "")
        return min(lap.angle / LAP, 1.0) if lap else 0.0

    def counts_as_moon(self, body: str | None) -> bool:
        """Whether to land on it would be to land on a moon."""
        return body != self.progress.placed_on and any(moon.name == body for moon in self.moons)

    @property
    def orbit_share(self) -> float | None:
        """How much of the way round the farthest shot has come, if any is still flying near its body."""
        circuits = (shot.circuit for shot in self.progress.shots.values())
        return max((circuit.angle / math.tau for circuit in circuits if circuit), default=None)

    def take_over(self, earlier: "Guide", shots: Mapping[int, Projectile]) -> None:
        """Keep what was done before the world was edited, given what became of each projectile."""
        old, sim = earlier.progress, self._sim
        names = {body.name for body in sim.world.bodies}
        tracked = {
            shots[index].index: shot
            for index, shot in old.shots.items()
            if index in shots and shot.body in names
        }
        self.progress = deepcopy(replace(old, shots=tracked, targets=TargetProgress(old.targets.reached)))
        self.targets = TargetWatch(sim, self.progress.targets)
        for index in old.targets.shots.keys() & shots.keys():
            self.targets.follow(shots[index])
        self._open.difference_update(old.done)

    def act(self, sim: Simulation) -> None:
        self.targets.look()
        if "targets" in self._open and not self.targets.left:
            self._finish("targets")
        if not self._open or sim.ticks % LOOK_TICKS:
            return
        if sim.world.released_at is not None:
            self._finish("rails")
        crew, bodies, walks = whereabouts(sim), sim.world.bodies, self.progress.walks
        names = [None if index == NO_FRAME else bodies[index].name for index in crew.dominant_ids]
        if self.progress.placed_on not in names:
            self.progress.placed_on = None
        for player, body, position, walked in zip(sim.players, names, crew.local_positions, crew.walked):
            walk = walks.get(player.index) or walks.setdefault(player.index, Walk())
            if walked != walk.walked or self._may_progress(body, walk, position):
                self._watch(player, walk)
        if "orbit" in self._open:
            self._watch_orbits()

    def note_shot(self, player: Player, projectile: Projectile) -> None:
        self.targets.follow(projectile)
        centres, bodies = self._sim.body_positions, self._sim.world.bodies
        if ground := [body for body in bodies if not body.star]:
            nearest = min(ground, key=lambda body: math.dist(centres[body.index], projectile.position))
            body = self._sim.world.body(player.body or nearest.name)
            circuit = Circuit(unit(vec(projectile.position - centres[body.index])))
            self.progress.shots[projectile.index] = TrackedShot(body.name, circuit)

    def notice(self, sim: Simulation, event: Event) -> None:
        projectile, hit = event.subject, event.hit
        if not (isinstance(projectile, Projectile) and hit and projectile.thrower_id != NO_FRAME):
            return
        self.targets.note_hit(projectile, hit)
        if hit.part == RUNNING_TARGET:
            self._finish("runner")
        shot, world = self.progress.shots.pop(projectile.index, None), sim.world
        hit_crew = any(player.name == hit.body for player in sim.players)
        # One who hovers where they shot from is in the way of the last of the turn.
        if shot and shot.circuit and shot.circuit.angle > ROUND_TO_THE_THROWER and hit_crew:
            self._finish("orbit")
        struck = next((body for body in world.bodies if body.name == hit.body and not body.star), None)
        if shot and struck and planet_of(struck) is not planet_of(world.body(shot.body)):
            self._finish("planet")

    def _finish(self, key: str) -> None:
        if key in self._open:
            self._open.remove(key)
            self.progress.done.append(key)
            self._sim.announce(Event("notice", self._sim.time, f"Done: {self._titles[key]}"))

    def _offers(self) -> Iterator[tuple[str, str]]:
        """The tasks that this world allows, with their titles."""
        world, home = self._sim.world, self.home
        ground = [body for body in world.bodies if not body.star]
        if self.targets.count:
            yield "targets", "Hit or reach every target"
        if home and can_be_lapped(home):
            yield "lap", "Walk round the world"
        if any(solid.name == RUNNING_TARGET for _, solid in world.fixtures):
            yield "runner", "Hit a running target"
        if any(math.tau**2 * body.radius**3 < body.gm * LONGEST_ORBIT**2 for body in ground):
            yield "orbit", "Put an arrow in orbit"
        if self.moons:
            yield "moon", "Land on the moon" if self.moons[0].parent is home else "Land on a moon"
        if self._sim.ships:
            yield "cabin", "Walk in a flying ship"
        if self._planets_in_reach(ground):
            yield "planet", "Hit another planet"
        if world.spec.motion == "rails" and len(world.bodies) > 1:
            yield "rails", "Release the rails"

    def _planets_in_reach(self, ground: list[Body]) -> bool:
        """Whether there are two between which a shot could fly in a matter of hours."""
        planets = [body for body in ground if planet_of(body) is body]
        reach = FASTEST_CROSSING * LONGEST_ORBIT
        return any(
            math.dist(*self._sim.body_positions[[first.index, second.index]]) < reach
            for first, second in itertools.combinations(planets, 2)
        )

    def _may_progress(self, body: str | None, walk: Walk, position: list[float]) -> bool:
        """For someone who has taken no step. Most of a crew stands still, and needs no closer look."""
        if "moon" in self._open and self.counts_as_moon(body):
            return True
        if "lap" not in self._open or body is None:
            return False
        lap, size = walk.laps.get(body), math.hypot(*position)
        return not lap or math.dist([part * size for part in lap.direction], position) > STILL

    def _watch(self, player: Player, walk: Walk) -> None:
        distance, walk.walked = player.walked - walk.walked, player.walked
        body, ship = player.body, player.ship
        # The odometer of someone who has just been carried into an edited world starts again.
        if ship and not ship.grounded and 0 < distance <= RUN_SPEED * LOOK_TICKS * DT * 1.01:
            self.progress.cabin_walk += distance
            if self.progress.cabin_walk >= CABIN_WALK:
                self._finish("cabin")
        if "lap" in self._open and body and player.parent_id == player.dominant_id:
            self._watch_lap(player, walk.laps.setdefault(body, Circuit(unit(player.local_position))))
        landed = (ship.landed and not ship.wrecked) if ship else player.floor_id == player.dominant_id
        if landed and self.counts_as_moon(body):
            self._finish("moon")

    def _watch_lap(self, player: Player, lap: Circuit) -> None:
        position, on_foot = player.local_position, not any(player.firing)
        lap.go_to(position, on_foot * 2 * RUN_SPEED * LOOK_TICKS * DT / max(norm(position), 1e-9))
        if lap.angle >= LAP:
            self._finish("lap")

    def _watch_orbits(self) -> None:
        world, centres = self._sim.world, self._sim.body_positions
        for index, shot in self.progress.shots.items():
            if shot.circuit:
                body, projectile = world.body(shot.body), self._sim.projectiles[index]
                offset = vec(projectile.position - centres[body.index])
                # The pool may have given a shot's place to a ball from the turret.
                thrown = projectile.thrower_id != NO_FRAME and projectile.cabin_id == NO_FRAME
                shot.circuit.go_to(offset)
                if norm(offset) > ORBIT_ROOM * body.gravity_radius or not thrown:
                    shot.circuit = None
                elif shot.circuit.angle >= math.tau:
                    self._finish("orbit")


def can_be_lapped(body: Body) -> bool:
    """On too light a body, a walker goes into orbit."""
    return math.tau * body.radius < LONGEST_WALK and body.gm / body.radius > WALK_SPEED**2


def _is_moon(body: Body) -> bool:
    return planet_of(body) is not body and not body.star and body.surface_gravity >= FAINTEST_DOWN


def planet_of(body: Body) -> Body:
    """Itself, unless it is a moon."""
    return planet_of(body.parent) if body.parent and not body.parent.star else body
