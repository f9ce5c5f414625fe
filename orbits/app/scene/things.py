"""What a simulation holds, drawn part of the way through its last tick."""

import itertools
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from panda3d.core import NodePath

from ballistics.vector import X_AXIS, Z_AXIS, ZERO, Vec, norm, vec
from orbits.app.scene.astronaut import LEATHER, Activity, Astronaut
from orbits.app.scene.bursts import MOST_AT_ONCE, SECONDS, Burst, Bursts
from orbits.app.scene.camera import Camera, place
from orbits.app.scene.gear import Held, Tool
from orbits.app.scene.mesh import lengths, paint
from orbits.app.scene.shading import MAIN_VIEW, SHADOW_VIEW, Uniforms
from orbits.app.scene.ship import ShipModel, cabin_from_scene
from orbits.app.scene.sky import Points
from orbits.app.scene.thrown import Thrown
from orbits.flight.hits import Hit
from orbits.sim.player import Player
from orbits.sim.simulation import Simulation
from orbits.world.frames import WORLD_FRAME, Frame, quat, rotate, unrotate, world_point
from orbits.world.tables import NONE, Records

MOST_MODELS = 24
"""So many of the nearest players are drawn, and of the nearest ships."""
PLAYER_SIGHT, SHIP_SIGHT = 1500.0, 20_000.0
SHIP_LIGHT = paint("#9fe8ff", 1.0)
HAND_SCALE = 0.3
"""The tool in first person is this much smaller and nearer, so that it does not poke through walls."""

Model = TypeVar("Model", Astronaut, ShipModel)


class Hero(NamedTuple):
    """The player whom the user controls, and what they hold."""

    player: Player
    first_person: bool = False
    tool: Tool | None = None
    draw: float = 0.0
    """From 0 to 1, as the shot gathers strength."""


class Things:
    def __init__(self, parent: NodePath, root: NodePath) -> None:
        self.node = parent.attach_new_node("simulation")
        self.cabin: Frame | None = None
        """The frame of the ship that the eye is in or beside."""
        self._uniforms = Uniforms(root, cabin_from_scene=16, fire=4)
        self._astronauts = _Nearest(lambda index: Astronaut(self.node, index), PLAYER_SIGHT)
        self._ships = _Nearest(lambda _: ShipModel(self.node), SHIP_SIGHT)
        self._thrown, self._bursts, self._lights = Thrown(self.node), Bursts(self.node), Points(self.node)
        self._hand = self.node.attach_new_node("hand")
        self._hand.set_scale(HAND_SCALE)
        self._hand.hide(SHADOW_VIEW)
        self._held = Held(self._hand, LEATHER)
        self._time, self._fire = np.inf, (ZERO, 0.0)

    def hide(self) -> None:
        self.node.hide()
        self.cabin, self._uniforms["cabin_from_scene"], self._uniforms["fire"] = None, 0.0, 0.0

    def update(self, camera: Camera, sim: Simulation, fraction: float, t: float, hero: Hero | None) -> None:
        self.node.show()
        self._fire = ZERO, 0.0
        self._draw_ships(camera.position, sim, fraction)
        self._draw_players(camera.position, sim, fraction, min(abs(t - self._time), 1.0), hero)
        self._draw_hand(camera, hero)
        self._thrown.update(sim.state, fraction, camera.position)
        self._bursts.show(list(itertools.islice(_bursts(camera.position, sim, fraction, t), MOST_AT_ONCE)))
        self._uniforms["fire"], self._time = (*self._fire[0], self._fire[1]), t

    def _draw_ships(self, eye: Vec, sim: Simulation, fraction: float) -> None:
        self.cabin, self._uniforms["cabin_from_scene"], records = None, 0.0, sim.state.ships
        for rank, (index, model) in enumerate(self._ships.choose(records, eye)):
            record, (position, attitude) = records[index], sim.ships[index].pose(fraction)
            offset = position - eye
            place(model.node, offset, attitude)
            middle, strength = model.fire(record["firing"], record["twisting"])
            self._glow(offset + rotate(attitude, middle), 40.0 if record["wreck_ticks"] else 7 * strength)
            if rank == 0:
                self._uniforms["cabin_from_scene"] = cabin_from_scene(offset, attitude).ravel()
                if norm(offset) < 25:
                    self.cabin = WORLD_FRAME._replace(origin=position, attitude=attitude)
        offsets = records["last_position"] - eye + (records["position"] - records["last_position"]) * fraction
        brightness = np.clip(lengths(offsets) / 600 - 0.3, 0, 1)
        self._lights.show(offsets, 10.0, 6.0, SHIP_LIGHT * brightness[:, None])

    def _draw_players(
        self, eye: Vec, sim: Simulation, fraction: float, seconds: float, hero: Hero | None
    ) -> None:
        for index, model in self._astronauts.choose(sim.state.players, eye):
            player = sim.players[index]
            own = hero if hero and hero.player is player else Hero(player)
            (position, attitude), activity = player.pose(fraction), _activity(own)
            place(model.node, position - eye, attitude)
            model.animate(activity, seconds)
            # Seen from inside, an astronaut is only a shadow.
            (model.node.hide if own.first_person else model.node.show)(MAIN_VIEW)
            self._glow(position - eye, 4 * norm(activity.jet))

    def _draw_hand(self, camera: Camera, hero: Hero | None) -> None:
        if not (hero and hero.first_person and not hero.player.seated):
            self._held.hold(None, 0.0)
            return
        place(self._hand, ZERO, camera.attitude)
        self._held.hold(hero.tool, hero.draw)
        self._held.present(hero.tool, hero.draw)

    def _glow(self, offset: Vec, strength: float) -> None:
        """Only one flame lights its surroundings: the one that is brightest at the eye."""
        if strength and strength / (10 + norm(offset)) > self._fire[1] / (10 + norm(self._fire[0])):
            self._fire = offset, strength


class _Nearest(Generic[Model]):
    """Models for the records nearest the eye, made when first seen."""

    def __init__(self, make: Callable[[int], Model], sight: float) -> None:
        self._make: Callable[[int], Model] = make
        self._models: dict[int, Model] = {}
        self._sight, self._shown = sight, set[int]()

    def choose(self, records: Records, eye: Vec) -> list[tuple[int, Model]]:
        distances = lengths(records["position"] - eye)
        nearest = [i for i in np.argsort(distances)[:MOST_MODELS].tolist() if distances[i] < self._sight]
        for index in self._shown.difference(nearest):
            self._models[index].node.stash()
        for index in set(nearest) - self._shown:
            if index not in self._models:
                self._models[index] = self._make(index)
            self._models[index].node.unstash()
        self._shown = set(nearest)
        return [(index, self._models[index]) for index in nearest]


def _activity(hero: Hero) -> Activity:
    record, hull = hero.player.record, hero.player.hull
    return Activity(
        velocity=unrotate(quat(hull["attitude"].tolist()), vec(hull["velocity"].tolist())),
        grounded=record["floor"] != NONE,
        seated=record["seated"],
        jet=vec(record["firing"].tolist()),
        pitch=float(record["pitch"]),
        tool=hero.tool,
        draw=hero.draw,
    )


def _bursts(eye: Vec, sim: Simulation, fraction: float, t: float) -> Iterator[Burst]:
    """They follow from the simulation's own events, so they pause, warp and replay with it."""
    for index in np.flatnonzero(sim.state.ships["wreck_ticks"]):
        position, attitude = sim.ships[index].pose(fraction)
        for k, axis in enumerate((Z_AXIS, X_AXIS, -X_AXIS)):
            yield Burst(position - eye, rotate(attitude, axis), "fire", 7.0, (t + k * SECONDS / 3) % SECONDS)
    for event in reversed(sim.events):
        if t - event.time > SECONDS:
            return
        if (hit := event.hit) and event.time <= t:
            scale = min(max(hit.speed / 30, 0.1), 4.0) ** 0.5
            yield Burst(
                _riding(hit, sim, fraction, t) - eye, vec(hit.normal), hit.material, scale, t - event.time
            )


def _riding(hit: Hit, sim: Simulation, fraction: float, t: float) -> Vec:
    """Where the spot that was hit has got to."""
    for thing in (*sim.ships, *sim.players):
        if thing.name == hit.body:
            position, attitude = thing.pose(fraction)
            return position + rotate(attitude, vec(hit.local_position))
    return world_point(sim.world.frame(hit.body, t), vec(hit.local_position))
