"""The bodies' paths for the map: their rails, and where mutual gravity would take them."""

import math
from collections.abc import Sequence

import numpy as np

from ballistics.kernels.vector import Array
from orbits.app.play.collisions import HORIZON
from orbits.app.play.trails import Style, Trail
from orbits.app.play.turning import TurningFrame, host_weights
from orbits.nbody.integration import SingularEncounter, integrate
from orbits.sim.assist.aim_assist import foresight
from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.world.bodies import Body
from orbits.world.pairs import ellipse_points
from orbits.world.remnants import scar_of
from orbits.world.world import World

POINTS_PER_TURN = 160
MOST_LINES = 48
TURNING_TURNS = 3
MOST_TURNS = 150
"""No path goes further ahead than this many turns of the quickest body."""


def rail_lines(world: World) -> list[Trail]:
    return [_rail_line(body, world.bodies) for body in world.bodies[:MOST_LINES] if body.spec.orbit]


def _rail_line(body: Body, bodies: Sequence[Body]) -> Trail:
    """The path of its group's centre, hung from whatever keeps stillest at the focus of that path."""
    assert body.parent
    assert body.spec.orbit
    group = [bodies[index] for index in body.group]
    centre = np.average([one.weights for one in group], 0, [one.gm or 1e-300 for one in group])
    # Members of a ring ride on one another's rails, all at one rate.
    others = [
        one.spec.orbit.radius if one.spec.orbit and one.rail_rate != body.rail_rate else 0 for one in bodies
    ]
    hosts = [bodies[host] for host in body.hosts]
    anchors: list[tuple[int, Array | None, Array]] = [
        (one.index, None, one.weights) for one in (body.parent, *hosts)
    ]
    anchors.append((NO_FRAME, None, np.zeros(len(bodies))))
    if np.count_nonzero(gm := [one.gm * (one in hosts) for one in bodies]) > 1:
        shares = np.divide(gm, sum(gm))
        anchors.append((body.parent.index, shares, shares @ [one.weights for one in bodies]))
    frame, shares, origin = min(anchors, key=lambda anchor: abs((centre - anchor[2]).round(12)) @ others)
    angles, points = np.linspace(0, math.tau, POINTS_PER_TURN + 1), np.zeros((POINTS_PER_TURN + 1, 3))
    for one, weight, other in zip(bodies, (centre - origin).round(12), others):
        if weight and not other:
            orbit = one.spec.orbit
            lead = math.radians(orbit.phase - body.spec.orbit.phase) if orbit else 0.0
            points += weight * (ellipse_points(orbit, angles + lead) if orbit else np.array(one.spec.place))
    return Trail("orbit", points, FrameId(frame), weights=shares)


def free_lines(
    world: World, positions: Array, velocities: Array, turns: int, style: Style, now: float | None = None
) -> list[Trail]:
    """Each body's next few turns under mutual gravity from this state; given its time, to a collision."""
    gm = np.array([body.gm for body in world.bodies])
    periods = _natural_periods(world, gm, positions)[:MOST_LINES]
    moving = np.flatnonzero(np.isfinite(periods))
    if not len(moving):
        return []
    spans = np.minimum(turns * periods[moving], MOST_TURNS * periods.min())
    if now is not None and (merger := world.next_merger(now, now + foresight(world, HORIZON))):
        # A survivor that is only scarred keeps nearly to its path.
        survivor, absorbed = world.body(merger.survivor), world.body(merger.absorbed)
        scar = scar_of(merger, survivor, absorbed)
        doomed = (moving == absorbed.index) | ((moving == survivor.index) & bool(scar and scar.whole))
        spans[doomed] = np.minimum(spans[doomed], merger.time - now)
    times = spans[:, None] * np.linspace(0, 1, turns * POINTS_PER_TURN + 1)
    try:
        flown = integrate(gm, positions, velocities, times.ravel())
    except SingularEncounter as meeting:
        times = np.minimum(times, 0.99 * meeting.time)
        flown = integrate(gm, positions, velocities, times.ravel())
    paths = flown.positions.reshape(*times.shape, -1, 3)
    bodies = [world.bodies[index] for index in moving]
    return [
        _line(style, body, world, _until_it_falls(body, world, path)) for body, path in zip(bodies, paths)
    ]


def _until_it_falls(body: Body, world: World, paths: Array) -> Array:
    """Up to its first point in touch with a heavier body. On rails, the world foresees no merger."""
    heavier = [other.index for other in world.bodies if other.gm > body.gm]
    reach = body.radius + np.array([world.bodies[index].radius for index in heavier])
    gaps = np.linalg.norm(paths[1:, heavier] - paths[1:, body.index, None], axis=-1) - reach
    touching = np.flatnonzero((gaps < 0).any(axis=1))
    return paths[: touching[0] + 2] if len(touching) else paths


def _line(style: Style, body: Body, world: World, paths: Array) -> Trail:
    """Round its hosts' centre of mass."""
    own = paths[:, body.index]
    if body.parent is None:
        return Trail(style, own, NO_FRAME)
    weights = host_weights(world, body, paths[0])
    points, heaviest = own - weights @ paths, FrameId(int(weights.argmax()))
    return Trail(style, points, heaviest, weights=weights if np.count_nonzero(weights) > 1 else None)


def turning_lines(frame: TurningFrame, now: float, positions: Array) -> list[Trail]:
    """The path, in a frame that turns with a body, of all that circle the same hosts or the body itself.

    There a moon draws a ring, a Trojan keeps its place, and a planet in resonance draws a closed figure.
    """
    world, focus, lines = frame.world, frame.body, []
    periods = _natural_periods(world, np.array([body.gm for body in world.bodies]), positions)
    for body in world.bodies[:MOST_LINES] if math.isfinite(own := periods[focus.index]) else ():
        if body is not focus and body.parent in (focus, focus.parent) and body not in frame.hosts:
            period = periods[body.index]
            span = period if body.parent is focus else min(max(period, own), TURNING_TURNS * min(period, own))
            times = now + np.linspace(0, foresight(world, span), TURNING_TURNS * POINTS_PER_TURN)
            offsets = world.track(body.name, times)["position"] - world.track(focus.name, times)["position"]
            lines.append(Trail("orbit", frame.local(offsets, times), FrameId(focus.index), turning=frame))
    return lines


def _natural_periods(world: World, gm: Array, positions: Array) -> Array:
    """Seconds to circle the parent from here; without one, whichever other parentless body is quickest."""
    distances = np.linalg.norm(positions - positions[:, None], axis=2)
    parents = np.array([body.parent.index if body.parent else NO_FRAME for body in world.bodies])
    roots = parents == NO_FRAME
    partners = (parents[:, None] == np.arange(len(gm))) | (roots[:, None] & roots)
    pulls = (gm + gm[:, None]) * partners * (distances > 0)
    paired = [math.tau / body.kepler_rate if body.paired and body.kepler_rate else 0 for body in world.bodies]
    with np.errstate(divide="ignore", invalid="ignore"):
        periods = np.where(pulls > 0, math.tau * np.sqrt(distances**3 / pulls), np.inf).min(axis=1)
    return np.where(paired, paired, periods)
