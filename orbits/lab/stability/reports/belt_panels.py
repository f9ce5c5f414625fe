"""A belt's row of the picture: its fates by distance, and where its survivors end."""

import numpy as np
from matplotlib.axes import Axes

from orbits.lab.plots import label
from orbits.lab.stability.belts import BeltRun, ParticleFate
from orbits.lab.stability.reports.drafting import Drafting, body_colour
from orbits.lab.stability.reports.planes import turned_with
from orbits.lab.stability.reports.resonances import RATIOS
from orbits.units import Unit

_FATES = {
    ParticleFate.CALM: ("survive", "#2a9d8f"),
    ParticleFate.STIRRED: ("survive, but grow eccentric", "#e9d66b"),
    ParticleFate.SCATTERED: ("scattered", "#f4a261"),
    ParticleFate.COLLIDED: ("collide", "#c1392b"),
    ParticleFate.ESCAPED: ("escape", "#5b4b9a"),
}
_PER_BIN, _MOST_BINS = 10, 200
_MARKED = [(p, q) for p, q in RATIOS if p + q <= 7] + [(7, 3)]


def draw_belt(profile: Axes, plan: Axes, sheet: Drafting, belt: BeltRun, leader: int | None) -> None:
    """Resonances are those of the body that disturbs it most. The plan turns with that, or `leader`."""
    length, giant = sheet.release.units.unit("distance", belt.radius.max()), _chief_perturber(sheet, belt)
    count, fates, sizes = belt.count, belt.fates, belt.radius / length.size
    edges = np.histogram_bin_edges(sizes, min(max(len(sizes) // _PER_BIN, 1), _MOST_BINS))
    totals, bottom = np.histogram(sizes, edges)[0], np.zeros(len(edges) - 1)
    for fate, (name, colour) in _FATES.items():
        if (fates == fate).any():
            top = bottom + 100 * np.histogram(sizes[fates == fate], edges)[0] / np.maximum(totals, 1)
            profile.stairs(top, edges, baseline=bottom, fill=True, color=colour, label=name, linewidth=0)
            bottom = top
    time = sheet.release.units.show(count.simulated, "time")
    profile.set_title(label(f"{belt.name}: {count.survivors:,} of {count.count:,} survive {time}"))
    profile.set(
        xlabel=f"semi-major axis at the start ({label(length.name)})", ylabel="% of those at each distance"
    )
    profile.set(xlim=(edges[0], edges[-1]), ylim=(0, 100))
    profile.legend(loc="lower left")
    if giant is not None:
        _mark_resonances(profile, sheet, giant, length)
    rows = belt.rows.tolist()
    turning = next((rows.index(body) for body in (leader, giant) if body in rows), None)
    _draw_plan(plan, sheet, belt, turning, length)


def _chief_perturber(sheet: Drafting, belt: BeltRun) -> int | None:
    """Of those that are left, and go round the belt's hosts."""
    release, middle, hosts = sheet.release, np.median(belt.radius), belt.rows[belt.hosts]
    others = [
        body for body in belt.rows.tolist() if body not in hosts and release.hierarchy.primary[body] in hosts
    ]

    def strength(body: int) -> float:
        near, far = sorted((release.orbits.size[body], middle))
        return float(release.system.gm[body] * (near / far) ** 3)

    return max(others, key=strength, default=None)


def _mark_resonances(axes: Axes, sheet: Drafting, giant: int, length: Unit) -> None:
    (low, high), size = axes.get_xlim(), sheet.release.orbits.size[giant] / length.size
    places = {f"{a}:{b}": size * (b / a) ** (2 / 3) for p, q in _MARKED for a, b in ((p, q), (q, p))}
    if marks := {name: place for name, place in places.items() if low <= place <= high}:
        above = axes.secondary_xaxis("top")
        above.set_xticks(list(marks.values()), list(marks), fontsize="small")
        above.set_xlabel(f"orbits to those of {label(sheet.release.names[giant])}", fontsize="small")


def _draw_plan(axes: Axes, sheet: Drafting, belt: BeltRun, leader: int | None, length: Unit) -> None:
    """`leader` is its place among the bodies that are left."""
    _, positions, velocities = belt.bodies
    bodies, particles = belt.from_hosts(positions, positions), belt.from_hosts(belt.positions, positions)
    if leader is None or leader in belt.hosts:
        bodies, particles = bodies @ sheet.plane.T, particles @ sheet.plane.T
        axes.set_title("Survivors at the end")
    else:
        toward = bodies[leader]
        normal = np.cross(toward, belt.from_hosts(velocities[leader], velocities))
        bodies, particles = turned_with(toward, normal, bodies), turned_with(toward, normal, particles)
        axes.set_title(f"Survivors at the end, turned with {label(belt.names[belt.rows[leader]])}")
    fates = belt.fates
    for fate in (ParticleFate.CALM, ParticleFate.STIRRED):
        shown = particles[fates == fate] / length.size
        axes.plot(*shown.T, ".", color=_FATES[fate][1], markersize=2, rasterized=True)
    for body in np.flatnonzero(np.linalg.norm(bodies, axis=1) < 2 * belt.radius.max()).tolist():
        axes.plot(
            *bodies[body] / length.size, "o", color=body_colour(belt.rows[body]), markeredgecolor="white"
        )
    axes.set(xlabel=f"x ({label(length.name)})", ylabel=f"y ({label(length.name)})")
    axes.set_aspect("equal", adjustable="datalim")
