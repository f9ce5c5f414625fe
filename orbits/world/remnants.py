"""What a merger leaves: the bodies, and the survivor's ground with all that stands on it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ballistics.kernels.vector import Vec, unit, vec
from orbits.world.bodies import Body
from orbits.world.frames import facing, rotate
from orbits.world.ground import grid_triangles
from orbits.world.level_schema import PlacedSpec
from orbits.world.merging import Globe, merged
from orbits.world.props import Prop
from orbits.world.scars import Scar, scar_angle
from orbits.world.schema import BodySpec, TerrainSpec
from orbits.world.site import Site
from orbits.world.solids import Solid
from orbits.world.terrain import Terrain, facet_normals

PLAIN, RIM = 0.65, 0.82
"""Shares of a scar's angle: out to the first it is level, and its rim is highest at the second."""
RIM_HEIGHT = 0.05
"""Of the scar's radius."""
FREEBOARD = 0.4
"""Metres by which a scar's floor stands above any sea."""
BLAST_RADII = 2.0
"""Over a scar, what is farther than this from the centre is spared."""


@dataclass(frozen=True)
class Merger:
    """Two bodies at the moment that they touch. The heavier survives."""

    time: float
    survivor: str
    absorbed: str
    offset: Vec
    """From the survivor's centre to the other's, in the survivor's axes."""
    velocity: Vec
    """Of the other past the survivor, in the same axes."""


def remaining_bodies(bodies: Sequence[Body], merger: Merger) -> tuple[Body, ...]:
    """In their old order. The survivor takes the place of whichever was higher in the family."""
    named = {body.name: body for body in bodies}
    survivor, absorbed = named[merger.survivor], named[merger.absorbed]
    grown, ancestor = _grown(survivor, absorbed, merger), survivor.parent
    while ancestor and ancestor is not absorbed:
        ancestor = ancestor.parent
    grown = replace(grown, parent=absorbed.parent) if ancestor else grown
    places = renumbering(len(bodies), survivor.index, absorbed.index)

    def renumbered(indices: Iterable[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(places[index] for index in indices))

    @cache
    def kept(index: int) -> Body:
        body = grown if index in (survivor.index, absorbed.index) else bodies[index]
        parent = body.parent and kept(survivor.index if body.parent is absorbed else body.parent.index)
        orphaned = body.parent is None and body.spec.orbit
        return replace(
            body,
            index=places[index],
            parent=parent,
            spec=body.spec.model_copy(update={"orbit": None}) if orphaned else body.spec,
            hosts=tuple(host for host in renumbered(body.hosts) if host != places[index]),
            group=renumbered(body.group),
            centre_of=renumbered(body.centre_of),
            weights=np.delete(body.weights, absorbed.index),
        )

    return tuple(kept(body.index) for body in bodies if body is not absorbed)


def renumbering(count: int, survivor: int, absorbed: int) -> list[int]:
    """The new number of each of so many bodies or frames. The absorbed body's is the survivor's."""
    places = [index - (index > absorbed) for index in range(count)]
    places[absorbed] = places[survivor]
    return places


def scar_of(merger: Merger, survivor: Body, absorbed: Body) -> Scar | None:
    """Given the two as they were. A massless body leaves no mark on one with mass."""
    if survivor.gm and not absorbed.gm:
        return None
    both = _joined(survivor, absorbed)
    share = max(absorbed.gm / both.gm if both.gm else 0.0, (absorbed.radius / both.radius) ** 3)
    return Scar(merger.time, unit(merger.offset), scar_angle(share), both.radius / survivor.radius)


def _joined(*pair: Body) -> Globe:
    return merged(*(Globe(body.gm, body.radius, np.zeros(3), np.zeros(3)) for body in pair))


def _grown(body: Body, absorbed: Body, merger: Merger) -> Body:
    if (scar := scar_of(merger, body, absorbed)) is None:
        return body
    gm, radius, *_ = _joined(body, absorbed)
    changes = _surface_after(body, scar) | {
        "gm": gm,
        "mass": None,
        "surface_gravity": None,
        "gravity_scale": 1.0,
        "radius": radius,
        "gravity_radius": body.gravity_radius * scar.growth,
        # It spins as before, though a locked day may have lost its orbit.
        "day": math.tau / body.spin_rate if body.spin_rate else None,
    }
    return replace(body, gm=gm, spec=body.spec.model_copy(update=changes), scars=(*body.scars, scar))


def _surface_after(body: Body, scar: Scar) -> dict[str, Any]:
    """The keys that change, other than its size."""
    spec, look = body.spec, body.spec.look
    if rings := look.rings:
        wider = {"inner": rings.inner * scar.growth, "outer": rings.outer * scar.growth}
        look = look.model_copy(update={"rings": rings.model_copy(update=wider)})
    terrain = spec.terrain.model_copy(update={"detail": body.detail or None})
    changes: dict[str, Any] = {"look": look, "terrain": TerrainSpec() if scar.whole else terrain}
    for key in BodySpec.model_fields:
        if isinstance(placed := getattr(spec, key), list) and placed and isinstance(placed[0], PlacedSpec):
            changes[key] = [each for each in placed if not _is_destroyed(each, body, scar)]
    return changes


def _is_destroyed(placed: PlacedSpec, body: Body, scar: Scar) -> bool:
    site = Site(body.name, *placed.site[:2])
    axes = facing(vec(site.north), vec(site.up))
    point = vec(site.up) * (body.radius + placed.site[2]) + rotate(axes, vec(placed.offset))
    return scar.covers(point) and math.hypot(*point) < BLAST_RADII * body.radius


def scarred_terrain(terrain: Terrain, body: Body) -> Terrain:
    """From its first terrain. Each impact swells all of it, and floods the scar to a plain within a rim."""
    if not body.detail:
        return Terrain(0, np.empty((0, 3)))
    if not body.scars:
        return terrain
    radii, sea_level = np.linalg.norm(terrain.vertices, axis=1), terrain.sea_level
    directions = terrain.vertices / radii[:, None]
    for scar in body.scars:
        radii, sea_level, reach = radii * scar.growth, sea_level * scar.growth, scar.reach_of(directions)
        plain = max(radii.min(), sea_level + FREEBOARD)
        kept = np.clip((reach - PLAIN) / (1 - PLAIN), 0, 1)
        rim = np.clip(1 - ((reach - RIM) / (1 - RIM)) ** 2, 0, 1) ** 2 * RIM_HEIGHT * scar.angle * plain
        radii = np.where(reach < 1, plain + (radii - plain) * kept * kept * (3 - 2 * kept) + rim, radii)
    vertices, triangles = directions * radii[:, None], grid_triangles(terrain.detail)
    flatness = np.einsum("ij,ikj->ik", facet_normals(vertices[triangles]), directions[triangles]).min()
    return Terrain(terrain.detail, vertices, sea_level, float(flatness))


def spared_props(props: tuple[Prop, ...], body: Body) -> tuple[Prop, ...]:
    """From its first props: those outside every scar, risen with the ground."""
    for scar in body.scars:
        spared = (prop for prop in props if not scar.covers(prop.position))
        props = tuple(replace(prop, position=prop.position * scar.growth) for prop in spared)
    return props


def spared_solid(solid: Solid, scar: Scar | None) -> Solid | None:
    """Risen with the ground, unless it stood in the scar."""
    if scar is None:
        return solid
    return None if scar.covers(solid.centre) else replace(solid, centre=solid.centre * scar.growth)
