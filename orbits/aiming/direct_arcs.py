"""The direct arc that meets a goal, whatever is in its way. It needs no search."""

import math
from collections.abc import Callable

import numpy as np

from ballistics.kernels.vector import Array, Vec, dot, norm, vec
from ballistics.solvers import solve_apex, solve_speed, solve_time
from orbits.aiming.aim_point import AimPoint
from orbits.aiming.goals import AimGoal, Answer, FixedApex, FixedSpeed, FixedTime
from orbits.aiming.guesses import guess
from orbits.aiming.matching import CLOSE, match
from orbits.aiming.problem import AimProblem, Launch, rounded_up
from orbits.world.frames import Frame, felt_gravity, local_point, local_velocity, rotate

TIME_RATIO = 1.15
APEX_TOLERANCE = 0.005
SMALL_CHANGE = 0.1
"""A share. After a greater change of flight time, an earlier answer may have led to the wrong arc."""


def uniform_arc(problem: AimProblem, goal: AimGoal, frame: Frame, gravity: Vec) -> Answer:
    """A flat world's formula, for gravity that is uniform in a frame and is given in its axes."""
    states = (problem.shooter.position, problem.shooter.velocity), problem.target(0.0)
    start, end = (local_point(frame, position) for position, _ in states)
    own, its = (local_velocity(frame, *state) for state in states)
    solver, figure = (
        (solve_speed, goal.speed)
        if isinstance(goal, FixedSpeed)
        else (solve_time, goal.seconds)
        if isinstance(goal, FixedTime)
        else (solve_apex, goal.clearance)
    )
    shots = solver(start, end, figure, gravity, shooter_velocity=own, target_velocity=its)
    if (shot := shots.high if isinstance(goal, FixedSpeed) and goal.high else shots.low) is None:
        return Answer(reason=shots.reason, needed_speed=shots.needed_speed)
    return Answer(arc=Launch(rotate(frame.attitude, vec(shot.velocity)), shot.time))


def direct_arc(problem: AimProblem, goal: AimGoal, near: Launch | None) -> Answer:
    """Through the real field, starting from the launch `near` if that leads to one like it."""
    if problem.shooter.cabin:
        return uniform_arc(problem, goal, *problem.shooter.cabin)
    if near and (arc := _followed(problem, goal, near)) and abs(arc.time / near.time - 1.0) < SMALL_CHANGE:
        return Answer(arc=arc)
    if (
        problem.in_level
        and (flat := _through_zones(problem, goal))
        and (arc := _corrected(problem, goal, flat))
    ):
        return Answer(arc=arc)
    if isinstance(goal, FixedTime):
        times = np.array([goal.seconds])
    else:
        times = problem.longest / TIME_RATIO ** np.arange(np.log(1e3 * problem.longest) / np.log(TIME_RATIO))
    times, row = times[::-1], 0
    launches = _conic_launches(problem, times)
    if isinstance(goal, FixedSpeed):
        return _at_speed(problem, goal, times, launches)
    if isinstance(goal, FixedApex):
        rises = _conic_apexes(problem, launches) - _higher_end(problem, times) - goal.clearance
        # A flat, fast shot is on a great ellipse too, but lands long before its apex.
        crossings = np.flatnonzero((rises[:-1] < 0.0) & (rises[1:] >= 0.0))
        row = int(crossings[-1] + 1 if len(crossings) else rises.argmin())
    return Answer(arc=_corrected(problem, goal, Launch(vec(launches[row]), float(times[row]))))


def _through_zones(problem: AimProblem, goal: AimGoal) -> Launch | None:
    """A guess by the mean gravity on the straight way, where that is nothing like the body's own."""
    world, shooter = problem.world, problem.shooter
    frame, shares = world.frame(problem.home.name, shooter.time), np.linspace(0.0, 1.0, 9)
    points = np.outer(shares, problem.target(0.0)[0] - shooter.position) + shooter.position
    # An early pull has longer to tell.
    pull = np.average(world.field(points, shooter.time)["gravity"], 0, 1.0 - shares)
    felt, offset = felt_gravity(frame, vec(points[3]), vec(pull)), local_point(frame, vec(points[3]))
    felt *= shooter.kind.gravity_scale
    own = offset * (-problem.home.gm / max(norm(offset), problem.home.radius) ** 3)
    return uniform_arc(problem, goal, frame, felt).arc if norm(felt - own) > 0.2 * norm(own) else None


def _followed(problem: AimProblem, goal: AimGoal, near: Launch) -> Launch | None:
    if isinstance(goal, FixedSpeed) and problem.in_level and near.slopes.any():
        return problem.retraced(near, goal.speed, goal.miss) or _corrected(problem, goal, near)
    return _corrected(problem, goal, near)


def _corrected(problem: AimProblem, goal: AimGoal, near: Launch) -> Launch | None:
    if isinstance(goal, FixedSpeed):
        return problem.at_speed(near.velocity, near.time, goal.speed, goal.miss)
    if isinstance(goal, FixedTime):
        return problem.at_time(near.velocity, goal.seconds)
    return _at_apex(problem, goal, problem.at_time(near.velocity, near.time))


def _conic_launches(problem: AimProblem, times: Array) -> Array:
    """Guesses for the short way round the body."""
    shooter, home, arrivals = problem.shooter, problem.home, problem.shooter.time + times
    launches = guess(problem, home if home.gm > 0.0 else None, times, 0).ends[..., :3]
    centre, drift = AimPoint(home.index).at(problem.space, shooter.time)
    ahead = _from_centre(problem, arrivals, problem.aim_point.track(problem.space, arrivals)[0])
    up = np.array(shooter.position - centre)
    along = ahead - np.outer(ahead @ up, up) / (up @ up)
    heading = np.einsum("rij,ij->ri", launches + (shooter.velocity - drift), along)
    return np.asarray(launches[np.fmax(heading, -np.inf).argmax(axis=0), np.arange(len(times))])


def _at_speed(problem: AimProblem, goal: FixedSpeed, times: Array, launches: Array) -> Answer:
    speeds = np.fmin(np.linalg.norm(launches, axis=1), np.inf)
    row, within = int(speeds.argmin()), speeds <= goal.speed
    if within.any():
        # Walk from the quickest such flight; on a spinning world, far longer ones come round again.
        row = first = int(within.argmax())
        if goal.high:
            row += int(np.append(within[first:], False).argmin()) - 1
            if row == len(times) - 1:
                return Answer(reason=f"a high arc at that speed would take over {problem.longest:g} s")
        if arc := _corrected(problem, goal, Launch(vec(launches[row]), float(times[row]))):
            return Answer(arc=arc)
        row = first + int(speeds[first:].argmin())
    easiest = problem.at_time(vec(launches[row]), float(times[row]))
    if easiest and (easiest := eased(problem, easiest, TIME_RATIO**2)).speed > goal.speed:
        return too_slow(easiest)
    # The air has moved the arcs far from where a vacuum has them: step towards the one that is wanted.
    row = min(max(row + (2 if goal.high else -2), 0), len(times) - 1)
    return Answer(arc=_corrected(problem, goal, Launch(vec(launches[row]), float(times[row]))))


def eased(problem: AimProblem, best: Launch, ratio: float, test: Callable[[Launch], bool] = bool) -> Launch:
    """The slowest launch like another that passes a test, by bisection within a ratio of its flight time."""
    share = ratio - 1.0
    while (share := share / 2.0) > 1e-3:
        drift = best.drift
        step = math.copysign(share * best.time, -dot(drift, best.velocity))
        time, launch = best.time + step, best.velocity + drift * step
        # A rough flight shows whether this is slower, and brings the launch close for the exact ones.
        rough = vec(match(problem, np.array([time]), np.array([[*launch, *best.arrival]]), CLOSE).ends[0])
        if time <= problem.longest and not norm(rough) >= best.speed:
            tried = problem.at_time(launch if math.isnan(rough.x) else rough, time)
            best = tried if tried and tried.speed < best.speed and test(tried) else best
    return best


def too_slow(launch: Launch) -> Answer:
    needed = rounded_up(launch.speed, 4)
    return Answer(reason=f"too slow: it takes {needed:g} m/s", needed_speed=needed)


def _at_apex(problem: AimProblem, goal: FixedApex, launch: Launch | None) -> Launch | None:
    """The secant method on the flight time. An apex rises about as its square."""
    tried: tuple[float, float] | None = None
    for _ in range(12):
        if launch is None:
            break
        flight = problem.predict(launch.velocity, launch.time)
        heights = np.linalg.norm(_from_centre(problem, flight.times, flight.points), axis=1)
        if flight.hit and heights.argmax() == len(heights) - 1 and problem.obstacle(launch):
            return launch  # It is stopped while still rising, which the caller will report.
        rise = float(heights.max() - _higher_end(problem, np.array([launch.time]))[0])
        if abs(rise - goal.clearance) < APEX_TOLERANCE:
            return launch
        slope = (rise - tried[1]) / (launch.time - tried[0]) if tried else 0.0
        slope = slope if slope > 0.0 else 2.0 * max(rise, goal.clearance) / launch.time
        change = min(max((goal.clearance - rise) / slope, -0.3 * launch.time), 0.5 * launch.time)
        tried, launch = (launch.time, rise), problem.at_time(launch.velocity, launch.time + change)
    return None


def _conic_apexes(problem: AimProblem, launches: Array) -> Array:
    shooter, gm = problem.shooter, problem.home.gm
    centre, drift = AimPoint(problem.home.index).at(problem.space, shooter.time)
    offset, velocity = np.array(shooter.position - centre), launches + (shooter.velocity - drift)
    binding = 2.0 * gm / np.linalg.norm(offset) - np.square(velocity).sum(axis=1)
    momentum = np.square(np.cross(offset, velocity)).sum(axis=1)
    with np.errstate(all="ignore"):
        return np.where(binding > 0.0, (gm + np.sqrt(np.abs(gm**2 - binding * momentum))) / binding, np.inf)


def _higher_end(problem: AimProblem, flight_times: Array) -> Array:
    times = problem.shooter.time + np.append(0.0, flight_times)
    ends = np.vstack([problem.shooter.position, problem.aim_point.track(problem.space, times[1:])[0]])
    radii = np.linalg.norm(_from_centre(problem, times, ends), axis=1)
    return np.asarray(np.maximum(radii[0], radii[1:]))


def _from_centre(problem: AimProblem, times: Array, points: Array) -> Array:
    return np.asarray(points - AimPoint(problem.home.index).track(problem.space, times)[0])
