"""Pictures of a throw: its flight, and where a shaky hand sends it."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.spatial.transform import Rotation

from ballistics.kernels.vector import ZERO, Array, across, cross, norm, unit, vec
from orbits.aiming.parent_chain import parent_chain
from orbits.aiming.problem import AimProblem
from orbits.aiming.request import AimRequest
from orbits.aiming.sites import SiteShot
from orbits.aiming.swings import nearest_pass
from orbits.lab.level_plot import draw_level
from orbits.lab.plots import label, new_figure
from orbits.world.bodies import Body
from orbits.world.frames import perpendicular
from orbits.world.site import Site
from orbits.world.solids import Solid
from orbits.world.tables import NONE, Records
from orbits.world.world import World

CLOSE_UP_RADII = 2.6
MOST_KEYS = 18
FOOTPRINT_SHOTS, MOST_FOOTPRINTS = 600, 3
GROUND, AIR, STAR = "#b9b2a3", "#dcecfb", "#f5c04a"

Path = tuple[Array, Array]
"""Times and world positions."""


def flight_figure(request: AimRequest, shots: Sequence[SiteShot]) -> Figure:
    """The whole of each flight, and its two ends as they are seen from the turning ground."""
    world, problem = request.world, request.problem(shots[0].launch_time)
    shooter, (leaving, arriving) = problem.shooter, problem.chains
    flights = (problem.predict(vec(shot.velocity), shot.time) for shot in shots)
    paths = [(flight.times.copy(), flight.points.copy()) for flight in flights]
    figure = new_figure(f"{request.title}, thrown at t = {shooter.time:g} s", 12, 6.4)
    if request.goal.via != NONE:
        panels = figure.subplot_mosaic([["whole", "swing"]], width_ratios=[3, 2])
        _swing_views(panels["whole"], panels["swing"], problem, world.bodies[request.goal.via], paths)
    elif problem.in_one_level:
        figure.set_figheight(7.0)
        panels = figure.subplot_mosaic([["whole", "side"]])
        _level_views(panels["whole"], panels["side"], world, request.origin.site, paths)
    elif problem.stays_home:
        panels = figure.subplot_mosaic([["whole", "height"]])
        _close_up(panels["whole"], world, request.origin.site, paths, math.inf)
        panels["whole"].set_title(label(f"Seen from the ground of {leaving[0].name}"))
        _heights(panels["height"], world, leaving[0], paths)
    else:
        panels = figure.subplot_mosaic([["whole", "leaving"], ["whole", "arriving"]], width_ratios=[2, 1])
        primary, *ends = (world.bodies[body.index] for body in (problem.primary, leaving[0], arriving[0]))
        _overview(panels["whole"], world, primary, set(ends), paths)
        _close_up(panels["leaving"], world, request.origin.site, paths, CLOSE_UP_RADII)
        backwards = [(times[::-1], points[::-1]) for times, points in paths]
        _close_up(panels["arriving"], world, request.target.site, backwards, CLOSE_UP_RADII)
        panels["leaving"].set_title(label(f"Leaving {leaving[0].name}"))
        panels["arriving"].set_title(label(f"Arriving at {arriving[0].name}"))
    names = [f"{shot.speed:.1f} m/s, {shot.time:.1f} s" for shot in shots]
    panels["whole"].legend([line for line in panels["whole"].lines if line.get_gid()], names)
    zones = {patch.get_label(): patch for axes in figure.axes for patch in axes.patches if patch.get_label()}
    if zones:
        figure.legend(handles=list(zones.values())[:MOST_KEYS], loc="outside lower center", ncols=6)
    return figure


def footprint_figure(
    request: AimRequest, shots: Sequence[SiteShot], angle_deg: float, share: float
) -> Figure:
    """Where each shot goes from a hand with these standard errors: an angle, and a share of the speed."""
    shots = shots[:MOST_FOOTPRINTS]
    shake = f"a hand that errs by {angle_deg:g}° and {100 * share:g}% of the speed"
    figure = new_figure(f"{request.title}: {shake}", max(5.6 * len(shots), 8), 6.4)
    for axes, shot in zip(figure.subplots(1, len(shots), squeeze=False)[0], shots):
        passes = shot.hand.footprint(math.radians(angle_deg), share, FOOTPRINT_SHOTS)
        spots, hits = _footprint(axes, shot, passes), passes["miss"] <= request.hit_radius
        stopped = (
            ~hits
            & (passes["landing"] == passes["offset"]).all(axis=1)
            & (shot.hand.problem.aim_point.normal == ZERO)
        )
        for name, colour, chosen in (
            ("hit", "C2", hits),
            ("miss", "C3", ~hits & ~stopped),
            ("stopped short", "C7", stopped),
        ):
            if chosen.any():
                axes.plot(*spots[chosen].T, ".", color=colour, ms=4, label=f"{name}: {chosen.mean():.0%}")
        axes.add_patch(
            Circle((0, 0), request.hit_radius, fill=False, label=f"within {request.hit_radius:g} m")
        )
        reach = 1.3 * max(np.quantile(abs(np.nan_to_num(spots)).max(axis=1), 0.9), request.hit_radius)
        title = f"{shot.speed:.1f} m/s, {shot.time:.1f} s: bears {shot.forgiveness.angle_deg:.2g}°"
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=title)
        axes.legend(loc="upper right")
    return figure


def _footprint(axes: Axes, shot: SiteShot, passes: Records) -> Array:
    """Where shots come down on the target's surface or, in mid-air, pass it as seen along the path."""
    problem, ahead = shot.hand.problem, unit(shot.hand.launch.arrival)
    end = np.array([shot.launch_time + shot.time])
    normal = vec(problem.aim_point.normals(problem.space, end)[0])
    if problem.aim_point.normal == ZERO:
        centre = vec(problem.world.position(problem.chains[1][0].name, end[0]))
        normal, ahead, offsets = -ahead, vec(shot.impact) - centre, passes["offset"]
        axes.set(xlabel="right of the target (m)", ylabel="above it (m)")
    else:
        offsets = passes["landing"]
        axes.set(xlabel="right of the target (m)", ylabel="beyond it (m)")
    flat = across(ahead, unit(normal))
    onward = unit(flat) if norm(flat) > 1e-6 * norm(ahead) else perpendicular(unit(normal))
    return np.asarray(offsets @ np.transpose([cross(onward, unit(normal)), onward]))


def _swing_views(whole: Axes, near: Axes, problem: AimProblem, via: Body, paths: Sequence[Path]) -> None:
    """The flight round what its ends and the body all circle, and its pass as that body sees it."""
    world, (times, points) = problem.world, paths[0]
    leaving, arriving = ([world.bodies[body.index] for body in chain] for chain in problem.chains)
    passed = parent_chain(world, via.index, vec(world.position(via.name, times[0])), times[0])
    primary = next((body for body in leaving if body in arriving and body in passed), leaving[-1])
    _overview(whole, world, primary, {leaving[0], arriving[0], via}, paths)
    offsets = points - world.track(via.name, times)["position"]
    nearest = nearest_pass(np.linalg.norm(offsets, axis=1)) or 0
    out, around = unit(vec(offsets[nearest])), offsets[max(nearest - 1, 0) : nearest + 2]
    onward = unit(across(vec(around[-1] - around[0]), out))
    x, y = (offsets @ np.transpose([onward, out])).T
    reach = 1.5 * via.gravity_radius
    near.plot(np.where(np.linalg.norm(offsets, axis=1) < 3.0 * reach, x, np.nan), y)
    near.add_patch(_disc(via, np.zeros(2)))
    near.add_patch(Circle((0, 0), via.gravity_radius, fill=False, ls=":"))
    title = f"Passing {via.name} at {y[nearest]:,.1f} m, after {times[nearest] - times[0]:,.1f} s"
    near.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=label(title))
    near.set(xlabel="along the way (m)", ylabel="m")


def _level_views(above: Axes, side: Axes, world: World, site: Site, paths: Sequence[Path]) -> None:
    """A plan with north up, and an elevation along the way to the target, in metres from the launch."""
    parts, up = [_in_body(world, site.body, path) for path in paths], np.array(site.up)
    origin, plan = parts[0][0], np.array([site.east, site.north])
    ahead = ((parts[0][-1] - origin) @ plan.T + (1e-6, 0.0)) @ plan
    ahead /= np.linalg.norm(ahead)
    for axes, view in ((above, plan), (side, np.array([ahead, up]))):
        for part in parts:
            axes.plot(*((part - origin) @ view.T).T, gid="flight", lw=2, zorder=3)
        axes.plot(0.0, 0.0, "ko", *((parts[0][-1] - origin) @ view.T), "r*", ms=8, zorder=4)
        _square(axes, 0.7)
        _draw_level(axes, world, site.body, origin, view, np.concatenate(parts))
    angles = np.linspace(0.0, math.tau, 1441)
    ring = np.column_stack([np.sin(angles), np.cos(angles)])
    ground = ring * world.ground(site.body, ring @ [ahead, up])["radius"][:, None]
    side.fill(*(ground - (0.0, origin @ up)).T, color=GROUND, zorder=1)
    above.set(title="From above", xlabel="east (m)", ylabel="north (m)")
    side.set(title="From the side", xlabel="toward the target (m)", ylabel="up (m)")


def _draw_level(axes: Axes, world: World, name: str, origin: Array, view: Array, flown: Array) -> None:
    """Only what is near the flights, for the rest would be drawn over it."""
    index, margin = world.body(name).index, 0.25 * np.ptp(flown, axis=0).max()

    def is_near(shape: Solid) -> bool:
        return bool(np.linalg.norm(flown - shape.centre, axis=1).min() < shape.bound + margin)

    zones = [zone for zone in world.level.zones if zone.body == index and is_near(zone.shape)]
    draw_level(axes, zones, list(filter(is_near, world.level.structures[index])), origin, view)


def _square(axes: Axes, share: float) -> None:
    """Limits that reach a share of the data's width from its middle."""
    (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    x, y, half = 0.5 * (left + right), 0.5 * (low + high), share * max(right - left, high - low, 2.0)
    axes.set(xlim=(x - half, x + half), ylim=(y - half, y + half), aspect="equal")


def _overview(axes: Axes, world: World, primary: Body, ends: set[Body], paths: Sequence[Path]) -> None:
    """From +Z, moving with the primary. Bodies are hollow at the launch and solid at the last arrival."""
    for times, points in paths:
        axes.plot(*(points - world.track(primary.name, times)["position"]).T[:2], gid="flight", zorder=3)
    times = np.linspace(paths[0][0][0], max(times[-1] for times, _ in paths), 400)
    centre = world.track(primary.name, times)["position"]
    axes.add_patch(_disc(primary, np.zeros(2)))
    shown = [
        body for body in world.bodies if body is not primary and (body in ends or body.parent is primary)
    ]
    for body, hue in zip(shown, colormaps["hsv"](np.arange(len(shown)) / max(len(shown), 1))):
        track, colour = (world.track(body.name, times)["position"] - centre)[:, :2], 0.6 * hue[:3]
        axes.plot(*track.T, color=colour, lw=1.2 if body in ends else 0.6, ls=":")
        axes.add_patch(_disc(body, track[-1]))
        axes.plot(*track[0], "o", color=colour, mfc="white", ms=5)
        axes.plot(*track[-1], "o", color=colour, ms=5)
        if body in ends or not any(end.parent is body for end in ends):
            axes.annotate(label(body.name), track[-1], (5, 5), textcoords="offset points", color=colour)
    axes.set(
        xlabel="x (m)",
        ylabel="y (m)",
        title=label(f"Round {primary.name}: ○ at launch, ● at the last arrival"),
    )
    axes.set_aspect("equal", "datalim")


def _disc(body: Body, centre: Array) -> Circle:
    return Circle((centre[0], centre[1]), body.radius, color=STAR if body.star else GROUND)


def _in_body(world: World, name: str, path: Path) -> Array:
    frames = world.track(name, path[0])
    return np.asarray(Rotation.from_quat(frames["attitude"]).inv().apply(path[1] - frames["position"]))


def _close_up(axes: Axes, world: World, site: Site, paths: Sequence[Path], radii: float) -> None:
    """Each path starts at the site. It is drawn by its distance from the centre and angle from the site."""
    body, up = world.body(site.body), np.array(site.up)
    parts = []
    for path in paths:
        local = _in_body(world, body.name, path)
        outside = np.append(np.linalg.norm(local, axis=1) > 2.0 * radii * body.radius, True)
        parts.append(local[: outside.argmax() + 1])
    # The slice through the ground is the plane that the first path lies closest to.
    across = parts[0] - np.outer(parts[0] @ up, up)
    side = np.linalg.svd(np.vstack([across, 1e-6 * np.array(site.east)]), full_matrices=False)[2][0]
    side *= math.copysign(1.0, across[len(across) // 4] @ side)
    angles = np.linspace(0.0, math.tau, 721)
    ring = np.stack([np.sin(angles), np.cos(angles)])
    ground = world.ground(body.name, ring.T @ [side, up])["radius"]
    for part in parts:
        offset = np.linalg.norm(part - np.outer(part @ up, up), axis=1)
        axes.plot(np.copysign(offset, part @ side), part @ up, gid="flight", zorder=3)
    axes.plot(0.0, parts[0][0] @ up, "k.", zorder=4)
    if math.isfinite(radii):
        reach = radii * body.radius
        axes.set(xlim=(-reach, reach), ylim=(-0.55 * reach, 1.1 * reach), aspect="equal")
    else:
        _square(axes, 0.6)
    _draw_level(axes, world, body.name, np.zeros(3), np.array([side, up]), np.concatenate(parts))
    axes.add_patch(Circle((0, 0), body.radius + body.air_height, color=AIR, zorder=0))
    axes.fill(*(ring * ground), color=GROUND, zorder=1)
    axes.set(xlabel="m", ylabel="m")


def _heights(axes: Axes, world: World, body: Body, paths: Sequence[Path]) -> None:
    for path in paths:
        local = _in_body(world, body.name, path)
        radii = np.linalg.norm(local, axis=1)
        axes.plot(path[0] - path[0][0], radii - world.ground(body.name, local / radii[:, None])["radius"])
    axes.set(xlabel="time since launch (s)", ylabel="m", title="Height above the ground", ylim=(0, None))
    axes.grid(alpha=0.3)
