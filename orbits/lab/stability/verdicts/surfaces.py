"""Do two bodies' grounds touch? A terrain is built only once something comes near enough to ask."""

import functools
import math
from dataclasses import dataclass, field, replace

import numpy as np

from orbits.lab.stability.verdicts.grazing import ClosePass, GroundMesh, ball_tree
from orbits.nbody.integration import SingularEncounter, integrate
from orbits.nbody.system import System
from orbits.world.bodies import Body
from orbits.world.frames import UNTURNED, put_quat
from orbits.world.packing import pack_motion
from orbits.world.tables import BODY
from orbits.world.terrain import SEA_DEPTH, build_terrain
from orbits.world.world import World

KNOTS_PER_TURN = 96


@dataclass(frozen=True)
class BodySurface:
    """Equal surfaces share a mesh, as the cells of a sweep do."""

    shape: tuple[object, ...]
    clearing: tuple[float, float, float] | None
    world: World = field(compare=False)
    body: Body = field(compare=False)

    @staticmethod
    def of(world: World, body: Body) -> "BodySurface":
        spec, start = body.spec, world.start if body.detail else None
        spin = body.spin_rate, spec.axial_tilt, repr(spec.orbit) if spec.day == "locked" else None
        shape = (body.radius, spec.terrain, body.seed, *spin) if body.detail else ()
        return BodySurface(shape, start.up if start and start.body == body.name else None, world, body)

    def melted(self, radius: float) -> "BodySurface":
        """A smooth ball, as after a merger."""
        body = replace(self.body, spec=self.body.spec.model_copy(update={"radius": radius}))
        return BodySurface((), None, self.world, body)

    @property
    def bound(self) -> float:
        """At least `top`, and known without a mesh."""
        radius, terrain = self.body.radius, self.body.spec.terrain
        craters = 0.3 * (terrain.crater_size or radius) if terrain.craters else 0.0
        return (
            1.03 * radius + terrain.hills + terrain.dunes + craters + 2 * SEA_DEPTH if self.shape else radius
        )

    @functools.cached_property
    def ground(self) -> GroundMesh:
        return _ground(self)

    @functools.cached_property
    def top(self) -> float:
        """From the centre to the highest peak."""
        return float(self.ground.body["top"][0]) if self.shape else self.body.radius


def _ground(surface: BodySurface) -> GroundMesh:
    if surface.shape:
        return _hilly_ground(surface)
    record = np.zeros(1, BODY)
    record["radius"], record["top"], record["flatness"] = surface.body.radius, surface.body.radius, 1.0
    put_quat(record["tilt"][0], UNTURNED)
    return GroundMesh(record, np.zeros((0, 3)), ball_tree(np.zeros((0, 3))))


@functools.lru_cache(maxsize=8)
def _hilly_ground(surface: BodySurface) -> GroundMesh:
    terrain = build_terrain(surface.body, None if surface.clearing is None else np.array(surface.clearing))
    record = pack_motion(surface.world.bodies, corrected=False).bodies[[surface.body.index]]
    record["detail"], record["flatness"] = terrain.detail, terrain.flatness
    record["top"] = np.linalg.norm(terrain.vertices, axis=1).max(initial=surface.body.radius)
    return GroundMesh(record, np.ascontiguousarray(terrain.vertices), ball_tree(terrain.vertices))


def passage_ahead(system: System, pair: list[int], time: float, turns: int, longest: float) -> ClosePass:
    """The path of two close bodies for about so many turns round each other, and at most `longest`."""
    offset, motion = (np.diff(vectors[pair], axis=0)[0] for vectors in system[1:])
    distance = math.hypot(*offset) or math.inf
    rate = max(math.hypot(*motion) / distance, math.sqrt(system.gm[pair].sum() / distance**3))
    followed = np.union1d(np.flatnonzero(system.gm), pair)
    length = min(turns * math.tau / rate if rate else longest, longest)
    while True:
        times = np.linspace(0, length, turns * KNOTS_PER_TURN + 1)
        try:
            path = integrate(*System(*(part[followed] for part in system)), times)
            break
        except SingularEncounter as met:  # the grounds will have met before the centres
            if not (length := met.time / 2):
                return ClosePass(
                    time + times, offset + np.outer(times, motion), np.tile(motion, (len(times), 1))
                )
    first, second = np.searchsorted(followed, pair)
    return ClosePass(
        time + times, *(way[:, second] - way[:, first] for way in (path.positions, path.velocities))
    )
