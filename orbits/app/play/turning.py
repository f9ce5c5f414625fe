"""A body and what it circles, as a frame that turns with them; and their Lagrange points."""

import math
from functools import cached_property
from typing import Self

import numpy as np

from ballistics.kernels.vector import Array, Vec, cross, norm, unit, vec
from orbits.app.view.frame_view import FrameView
from orbits.nbody.system import crosses
from orbits.world.bodies import Body
from orbits.world.completion import LAGRANGE_LEADS, lagrange_distance
from orbits.world.frames import Quat, facing, perpendicular
from orbits.world.pairs import HEAVY_MASS
from orbits.world.world import World


def host_weights(world: World, body: Body, positions: Array) -> Array:
    """Each body's share in the centre of mass that one circles; all zero if it circles nothing.

    Without an orbit, those are its parent and the heavy bodies inside; without a parent, a heavy partner.
    """
    distances, parent = (
        np.linalg.norm(positions - positions[(body.parent or body).index], axis=1),
        body.parent,
    )
    if parent:
        inside = (one for one in world.bodies if one.parent is parent and one.gm > HEAVY_MASS * parent.gm)
        hosts = list(body.hosts) or [
            parent.index,
            *(one.index for one in inside if distances[one.index] < distances[body.index]),
        ]
    else:
        heavy = [one.index for one in world.bodies if one is not body and one.gm > HEAVY_MASS * body.gm]
        hosts = sorted(heavy, key=distances.__getitem__)[:1]
    weights = np.zeros(len(world.bodies))
    weights[hosts] = [world.bodies[host].gm or 1e-300 for host in hosts]
    return weights / (weights.sum() or 1.0)


class TurningFrame:
    """Its origin is the body. Its Y points away from the hosts, and its Z is the normal of the orbit."""

    def __init__(self, world: World, body: Body, weights: Array) -> None:
        self.world, self.body = world, body
        self.hosts = [world.bodies[index] for index in np.flatnonzero(weights)]
        self._weights = -weights
        self._weights[body.index] = 1.0
        self._latest: tuple[FrameView, Vec, Vec, Quat] | None = None

    @classmethod
    def of(cls, world: World, body: Body, positions: Array) -> Self | None:
        weights = host_weights(world, body, positions)
        return cls(world, body, weights) if weights.any() else None

    def attitude(self, view: FrameView) -> Quat:
        return self._seen(view)[3]

    def local(self, offsets: Array, times: Array) -> Array:
        """Offsets from the body, each in the axes of its own time."""
        arms, motions = np.zeros((2, len(times), 3))
        for body in (self.body, *self.hosts):
            track, weight = self.world.track(body.name, times), self._weights[body.index]
            arms += weight * track["position"]
            motions += weight * track["velocity"]
        outward, normals = _units(arms), crosses(arms, motions)
        normals[~normals.any(axis=1)] = perpendicular(vec(outward[0]))
        normals = _units(normals)
        axes = np.stack([crosses(outward, normals), outward, normals], axis=1)
        return np.asarray(np.einsum("nak,nk->na", axes, offsets))

    def lagrange_points(self, view: FrameView) -> list[tuple[str, Vec]]:
        """They keep their place in the figure of the two, even as an ellipse stretches it."""
        _, arm, normal, _ = self._seen(view)
        centre, ahead = view.centre(self.body.index) - arm, cross(normal, arm)
        return [(name, centre + arm * out + ahead * lead) for name, out, lead in self._lagrange_figure]

    @cached_property
    def _lagrange_figure(self) -> list[tuple[str, float, float]]:
        if not (host_gm := sum(host.gm for host in self.hosts)):
            return []
        share, figure = self.body.gm / (host_gm + self.body.gm), []
        for name, lead in LAGRANGE_LEADS.items():
            if share or lead:
                distance, angle = lagrange_distance(name, share), math.radians(lead)
                figure.append((name, distance * math.cos(angle), distance * math.sin(angle)))
        return figure

    def _seen(self, view: FrameView) -> tuple[FrameView, Vec, Vec, Quat]:
        if not self._latest or self._latest[0] is not view:
            arm = vec(self._weights @ view.centres)
            normal = cross(arm, vec(self._weights @ view.motions["velocity"]))
            normal = unit(normal) if norm(normal) else perpendicular(unit(arm))
            self._latest = view, arm, normal, facing(arm, normal)
        return self._latest


def _units(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300))
