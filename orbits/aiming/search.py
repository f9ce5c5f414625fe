"""The search for clear throws: fly the most promising cells of each grid, and prove the best."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ballistics.kernels.vector import Array, norm
from orbits.aiming.direct_arcs import eased
from orbits.aiming.fan import Fan
from orbits.aiming.forgiveness import FLATTEST, STEEP_ENOUGH, steepness
from orbits.aiming.goals import AnyRoute
from orbits.aiming.guesses import Guesses, guess, primaries
from orbits.aiming.matching import perfected
from orbits.aiming.parent_chain import swinging
from orbits.aiming.problem import (
    GRAZED,
    LEAST_DEFAULT_FLIGHT,
    MOST_SENSITIVITY,
    UNSTEADY,
    AimProblem,
    Launch,
    Obstacle,
)
from orbits.aiming.route_grid import Cell, RouteGrid, blockage_of
from orbits.world.tables import NONE

TIME_RATIO = 1.04
"""Between neighbouring flight times."""
TARGET_TURN = 0.12
"""The most radians that the target spins or orbits between neighbouring flight times."""
MOST_EVEN_TIMES = 250
BATCH = 4
MOST_CROSSINGS = 8
LEAST_HOPE = 0.25
"""Where guesses have proved good, those that are further than this from usable are believed."""
TRUSTED = 0.12
"""The mean error in speed below which a grid's guesses count as good."""
CURIOSITY = 0.25
"""How much better than its guess a cell far from any flight may turn out to be."""
ROUGHNESS = 1.0005
"""The factor by which a rough flight's speed may be out."""
GRAZE = 0.01
"""Blockage that may be only the roughness of a rough flight."""


class Effort(NamedTuple):
    rounds: int
    """The most batches of cells to fly about each primary."""
    hope: float
    """Cells whose guess is further than this from a usable flight are not tried."""
    every_primary: bool = True
    """Or only those that have a grid so far."""
    thrifty: bool = False
    """Whether to pass over cells that are too fast even with the best luck so far."""


THOROUGH = Effort(rounds=20, hope=2.0)
PATIENT = Effort(rounds=20, hope=0.25)
QUICK = Effort(rounds=4, hope=0.25)
THRIFTY = QUICK._replace(thrifty=True)
EXTRA = Effort(rounds=2, hope=0.1, every_primary=False)


Preference = Callable[[RouteGrid], Array]
"""A small cost that chooses among flights that all would do."""
Test = Callable[[Launch], bool]


def slowest(grid: RouteGrid) -> Array:
    return 0.3 * np.log(grid.speed)


def gentlest(grid: RouteGrid) -> Array:
    """A flight much longer than a Hohmann transfer saves little, and is worth the wait only if asked for."""
    problem = grid.problem
    usual = (
        problem.longest
        if problem.longest != problem.default_longest
        else max(problem.longest / 4, LEAST_DEFAULT_FLIGHT)
    )
    return np.asarray(slowest(grid) + 0.3 * np.log(np.maximum(grid.times / usual, 1.0)))


def quickest(grid: RouteGrid) -> Array:
    """Of those that do not come in flat."""
    flatness = STEEP_ENOUGH - steepness(grid.problem, grid.times, grid.ends[..., 3:])
    return np.asarray(0.15 * np.log(grid.times) + 3.0 * np.maximum(flatness, 0.0))


def flight_times(problem: AimProblem, max_speed: float) -> Array:
    """Flight times up to the longest, close enough together that no kind of flight lies between two."""
    shooter, bodies, (position, velocity) = problem.shooter, problem.chains[1], problem.target(0.0)
    # Flights too quick for the speed in hand may hold the least speed that would do.
    closing = max(max_speed, problem.home.escape_speed, 1e-9) + norm(velocity - shooter.velocity)
    shortest = min(max(0.3 * norm(position - shooter.position), 0.01) / closing, 0.25 * problem.longest)
    rate = max(
        1e-30, abs(bodies[0].spin_rate), *(abs(each.rail_rate) for each in swinging(problem.world, bodies))
    )
    widest = max(TARGET_TURN / rate, problem.longest / MOST_EVEN_TIMES)
    even = np.arange(problem.longest, widest / (TIME_RATIO - 1.0), -widest)
    top = even[-1] - widest if len(even) else problem.longest
    count = math.log(top / max(shortest, 1e-9 * top), TIME_RATIO)
    return np.concatenate([even, top / TIME_RATIO ** np.arange(max(count, 1))])[::-1].copy()


class RouteSearch:
    """Each question builds on the flights of those before it."""

    def __init__(self, problem: AimProblem, speed: float, seconds: float | None = None) -> None:
        """Over one flight time, or else over all that suit a speed."""
        self.problem, self._least_speed = problem, problem.shooter.least_speed
        self.times = np.array([seconds]) if seconds else flight_times(problem, speed)
        self._primaries, self._grids = primaries(problem), list[RouteGrid]()
        self._guesses = list[Guesses]()
        self._proven: dict[tuple[RouteGrid, Cell], Launch] = {}
        self._obstacles: list[tuple[float, Obstacle]] = []

    @property
    def is_undisturbed(self) -> bool:
        """Whether the flights so far have been much as conics guessed, with nothing in their way."""
        return not self._obstacles and self._grids[0].error < TRUSTED

    def afresh(self) -> "RouteSearch":
        """The same search, knowing nothing but its guesses."""
        other = copy.copy(self)
        other._grids, other._proven, other._obstacles = [], {}, []
        return other

    def find(self, limit: float, preference: Preference, effort: Effort, test: Test = bool) -> Launch | None:
        """A clear launch, no faster than `limit`, that passes a test."""
        for grid in self._all_grids() if effort.every_primary else self._grids:
            for cell in self._usable_cells(grid, limit, preference, effort):
                if (launch := self._prove(grid, cell)) and self._least_speed <= launch.speed <= limit:
                    if test(launch):
                        return launch
                    grid.rule_out(cell)
            # A way round the sun is no answer to a throw across a level.
            if self.problem.is_trapped(limit) or (self.problem.in_one_level and self.problem.home.gm > 0.0):
                break
        return None

    def crossings(self, speed: float) -> Iterator[Launch]:
        """Launches, clear or not, near where each route's speed passes through a given one."""
        for grid in self._all_grids():
            faster, blockage = grid.speed > speed, np.minimum(grid.blockage[:, 1:], grid.blockage[:, :-1])
            routes, slots = np.nonzero((faster[:, 1:] != faster[:, :-1]) & (blockage < LEAST_HOPE))
            for row in np.lexsort((slots, blockage[routes, slots].round(1)))[:MOST_CROSSINGS]:
                ends = grid.ends[routes[row], slots[row]]
                if launch := perfected(self.problem, float(self.times[slots[row]]), ends):
                    yield launch
            if self.problem.is_trapped(speed):
                break

    def fan(self, goal: AnyRoute, limit: float) -> Fan:
        """For clear launches no faster than `limit`, from guesses that owe nothing to conics."""
        return Fan(self.problem, goal, limit, self.is_clear)

    def eased(self, launch: Launch) -> Launch:
        """The slowest clear launch on another's route, between the grid's flight times."""
        return eased(
            self.problem,
            launch,
            TIME_RATIO,
            lambda tried: tried.speed >= self._least_speed and self.is_clear(tried),
        )

    def obstacles(self, limit: float) -> Counter[Obstacle]:
        """What stopped the flights tried that were no faster than `limit`."""
        problem, bodies = self.problem, self.problem.world.bodies
        seen = Counter(thing for speed, thing in self._obstacles if speed <= limit and thing is not GRAZED)
        # A throw that tunnels under the hills of the only body that it visits is merely too slow to go over.
        home = problem.space.world.bodies[problem.home.index]
        deepest = blockage_of(home["top"] / home["radius"] - 1.0) if problem.stays_home else math.inf
        for grid in self._grids:
            buried = (grid.blockage >= GRAZE) & (grid.blockage < deepest) & (grid.under != NONE)
            seen.update(Obstacle(bodies[index].name) for index in grid.under[buried & (grid.speed <= limit)])
        return seen

    def _all_grids(self) -> Iterator[RouteGrid]:
        """One for each primary, made when first needed."""
        for index, primary in enumerate(self._primaries):
            if primary is None and any(grid.error < TRUSTED for grid in self._grids[:index]):
                return  # Where conics fit, straight lines add nothing.
            if index == len(self._guesses):
                self._guesses.append(guess(self.problem, primary, self.times))
            if index == len(self._grids):
                self._grids.append(RouteGrid(self.problem, self._guesses[index], self.times))
            yield self._grids[index]

    def _usable_cells(
        self, grid: RouteGrid, limit: float, prefer: Preference, effort: Effort
    ) -> Iterator[Cell]:
        """Fly a batch of promising cells, offer the best that are flown, and go round again."""
        flaw, cost = self._appraise(grid, limit, prefer)
        for _ in range(effort.rounds):
            hope = min(effort.hope, LEAST_HOPE + 8.0 * grid.error)
            hopeless = grid.flown | (flaw > hope * (0.2 + 0.8 * grid.doubt))
            if effort.thrifty:
                hopeless |= grid.least_speed > limit * ROUGHNESS
            if cells := _cheapest(grid, np.where(hopeless, np.inf, cost - CURIOSITY * grid.doubt), BATCH):
                grid.fly(cells)
            flaw, cost = self._appraise(grid, limit, prefer)
            fits = (grid.speed < limit * ROUGHNESS) & (grid.speed * ROUGHNESS >= self._least_speed)
            usable = _cheapest(grid, np.where(grid.flown & fits & (grid.blockage < GRAZE), cost, np.inf), 2)
            yield from usable
            if usable:
                flaw, cost = self._appraise(grid, limit, prefer)
            elif not cells:
                break

    def _appraise(self, grid: RouteGrid, limit: float, preference: Preference) -> tuple[Array, Array]:
        """How far each cell is from usable, and that with the preference added."""
        with np.errstate(all="ignore"):
            excess = np.maximum(grid.speed / limit, self._least_speed / grid.speed)
            flaw = np.log(np.maximum(excess, 1.0)) + grid.blockage + grid.setback
            return flaw, np.fmin(flaw + preference(grid), np.inf)

    def _prove(self, grid: RouteGrid, cell: Cell) -> Launch | None:
        """Correct a rough flight until it hits, and fly it past every surface as a real shot would fly."""
        if (grid, cell) not in self._proven:
            launch = perfected(self.problem, float(self.times[cell[1]]), grid.ends[cell])
            if launch is None and self.times[cell[1]] > 0.1 * MOST_SENSITIVITY:
                self._obstacles.append((grid.speed[cell], UNSTEADY))
            if not (launch and self.is_clear(launch)):
                grid.rule_out(cell)
                return None
            self._proven[grid, cell], grid.speed[cell] = launch, launch.speed
        return self._proven[grid, cell]

    def is_clear(self, launch: Launch) -> bool:
        if steepness(self.problem, np.array([launch.time]), np.array([launch.arrival]))[0] < FLATTEST:
            return False
        if obstacle := self.problem.obstacle(launch):
            self._obstacles.append((launch.speed, obstacle))
        return obstacle is None


def _cheapest(grid: RouteGrid, cost: Array, count: int) -> list[Cell]:
    """The cells of least finite cost, avoiding each other's neighbours. Spoils `cost`."""
    cells = list[Cell]()
    while len(cells) < count and cost[cell := divmod(int(cost.argmin()), cost.shape[1])] < np.inf:
        cells.append(cell)
        near, distance = grid.around(cell)
        cost[near] += CURIOSITY * (1.0 - distance)
        cost[cell] = np.inf
    return cells
