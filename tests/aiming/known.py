"""Throws that are known to work, made without the search, and two ways of flying a shot."""

import math
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.integrate import solve_ivp

from orbits import Simulation, Site, parse_world, predict

LANTERN = Path(__file__).parents[1] / "cases" / "lantern.toml"


class Known(NamedTuple):
    origin: Site
    target: Site
    time: float
    velocity: np.ndarray

    @property
    def speed(self):
        return math.hypot(*self.velocity)


def variant(*extra_bodies, orbits=None, **keys):
    """The smooth Lantern with some of its orbits' keys changed."""
    data = tomllib.loads(LANTERN.read_text(encoding="utf-8")) | keys
    for body in data["body"]:
        body.get("orbit", {}).update((orbits or {}).get(body["name"], {}))
    data["body"] += extra_bodies
    return parse_world(data)


def known_throws(world, count, seed):
    """Shots in random directions, with the target put a metre short of wherever each comes down.

    Half are lobs, up to a little over escape speed. Half are first steered to some other body.
    """
    rng, bodies, found = np.random.default_rng(seed), [body for body in world.bodies if not body.star], []
    while len(found) < count:
        home, other = rng.choice(bodies, 2, replace=False)
        origin = Site(home.name, math.degrees(math.asin(rng.uniform(-1, 1))), rng.uniform(-180, 180), 2)
        time, direction, far = rng.uniform(0, 3000), rng.normal(size=3), len(found) % 2
        position, velocity = world.locate(origin, time)
        direction *= np.sign(direction @ (position - world.position(home.name, time))) / math.hypot(
            *direction
        )

        def fly(launch, duration, position=position, velocity=velocity, time=time):
            return predict(world, position, velocity + launch, time=time, duration=duration)

        if far:
            duration = rng.uniform(60, 560)
            launch = direction * rng.uniform(1.2 * home.escape_speed, 150)
            launch, hit = steer(fly, launch, duration, world.position(other.name, time + duration))
        else:
            launch = direction * (home.escape_speed or 10) * rng.uniform(0.3, 1.1)
            hit = fly(launch, 590).hit
        if hit and (hit.body == other.name if far else not world.body(hit.body).star):
            found.append(ending_short(world, origin, time, launch, hit))
    return found


def creeping_throws(world, moon, count, seed):
    """Shots at about a moon's escape speed that happen to come down on its planet."""
    rng, home, found = np.random.default_rng(seed), world.body(moon), []
    while len(found) < count:
        origin = Site(moon, math.degrees(math.asin(rng.uniform(-1, 1))), rng.uniform(-180, 180), 2)
        time, direction = rng.uniform(0, 3000), rng.normal(size=3)
        launch = direction * home.escape_speed * rng.uniform(0.8, 1.2) / math.hypot(*direction)
        position, velocity = world.locate(origin, time)
        hit = predict(world, position, velocity + launch, time=time, duration=590).hit
        if hit and hit.body == home.parent.name:
            found.append(ending_short(world, origin, time, launch, hit))
    return found


def ending_short(world, origin, time, launch, hit):
    position, velocity = world.locate(origin, time)
    duration = max(hit.time - time - 1 / hit.speed, (hit.time - time) / 2)
    end = predict(world, position, velocity + launch, time=time, duration=duration).points[-1]
    return Known(origin, world.site_at(hit.body, end, time + duration), time, launch)


def steer(fly, launch, duration, centre):
    """Nudge a launch towards a body's centre until it hits something."""
    for _ in range(15):
        if (flight := fly(launch, duration)).hit:
            break
        slopes = [
            (fly(launch + 1e-4 * axis, duration).points[-1] - flight.points[-1]) / 1e-4 for axis in np.eye(3)
        ]
        step = np.linalg.solve(np.transpose(slopes), centre - flight.points[-1])
        launch = launch + step * min(1, 0.4 * math.hypot(*launch) / math.hypot(*step))
    return launch, flight.hit


def scipy_miss(world, origin, target, shot):
    def derivative(t, state):
        field = world.field(state[None, :3], t, state[3:])[0]
        return np.concatenate([state[3:], field["gravity"] + field["drag"]])

    position, velocity = world.locate(origin, shot.launch_time)
    span, start = (shot.launch_time, shot.launch_time + shot.time), [*position, *(velocity + shot.velocity)]
    # The longest step keeps DOP853 from striding over the edge of the air or of a rail correction.
    end = solve_ivp(derivative, span, start, "DOP853", rtol=1e-13, atol=1e-10, max_step=5).y[:3, -1]
    return math.dist(end, world.locate(target, span[1])[0])


def simulated_miss(world, origin, target, shot):
    """The miss in a simulation, where a shot that touches anything sticks, and so misses."""
    sim = Simulation(world, shot.launch_time)
    position, velocity = world.locate(origin, sim.time)
    projectile = sim.launch(position, velocity + shot.velocity)
    sim.step(int(shot.time * 60 - 1e-6))
    left = shot.launch_time + shot.time - sim.time
    pull = world.gravity(projectile.position, sim.time) + world.drag(
        projectile.position, projectile.velocity, sim.time
    )
    end = projectile.position + projectile.velocity * left + 0.5 * pull * left**2
    return math.inf if projectile.hit else math.dist(end, world.locate(target, sim.time + left)[0])
