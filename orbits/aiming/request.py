"""A throw between two ends, at no particular time."""

import itertools
import math
from dataclasses import dataclass

from ballistics.kernels.vector import vec
from orbits.aiming.ends import End
from orbits.aiming.goals import AnyRoute
from orbits.aiming.parent_chain import swinging
from orbits.aiming.problem import AimProblem, Shooter
from orbits.flight.scenery import Scenery
from orbits.world.kinds import POINT, ProjectileKind
from orbits.world.site import Site
from orbits.world.world import World


@dataclass(frozen=True)
class AimRequest:
    scenery: Scenery
    origin: End
    target: End
    max_speed: float
    longest: float | None
    kind: ProjectileKind
    goal: AnyRoute
    hit_radius: float

    @property
    def world(self) -> World:
        return self.scenery.world

    @property
    def title(self) -> str:
        return f"{self.origin.name} to {self.target.name}"

    def problem(self, time: float) -> AimProblem:
        point = self.origin.point
        state = point.at(self.scenery.space(time, time), time)
        shooter = Shooter(time, *state, point.frame_id, self.kind, 0.0, self.max_speed, self.origin.rider)
        return AimProblem(self.scenery, shooter, self.target.point, self.longest)

    def periods(self, time: float) -> list[float]:
        """Of each spin and orbit that moves either end, shortest first."""
        chains = self.problem(time).chains
        rates = [chain[0].spin_rate for chain in chains]
        for chain in chains:
            for body, centre in itertools.pairwise(chain):
                distance = math.dist(*(self.world.position(each.name, time) for each in (body, centre)))
                gm = self.world.bodies[centre.index].gm  # a chain's is as the projectile feels it
                rates.append(body.rail_rate or math.sqrt(gm / max(distance, centre.radius) ** 3))
            rates += [body.rail_rate for body in swinging(self.world, chain)]
        return sorted(math.tau / abs(rate) for rate in rates if rate)


def shooter_at(world: World, site: Site, time: float, speed: float, kind: ProjectileKind = POINT) -> Shooter:
    """At rest on a site, and able to throw at up to a speed."""
    position, velocity = map(vec, world.locate(site, time))
    return Shooter(time, position, velocity, world.body(site.body).index, kind, most_speed=speed)
