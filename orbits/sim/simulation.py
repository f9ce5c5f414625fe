"""A world with things in it, advanced in fixed ticks."""

from collections import deque
from typing import Protocol, Self

from numpy.typing import ArrayLike

from ballistics.kernels.vector import cross, vec
from orbits.arguments import number, vector, whole_number
from orbits.files import FilePath
from orbits.flight.prediction import Prediction, Predictor
from orbits.sim.entities.player import Player, recoil
from orbits.sim.entities.projectile import Projectile
from orbits.sim.entities.registry import Registry
from orbits.sim.entities.ship import Ship
from orbits.sim.events import Event, collision_event, raised_events
from orbits.sim.merging import carry_through
from orbits.sim.physics.tick import run_ticks
from orbits.sim.start import ship_parking
from orbits.sim.storage.snapshot import load_simulation, save_simulation
from orbits.world.remnants import Merger
from orbits.world.world import World

AGENT_TICKS = 6


class Agent(Protocol):
    """Something that thinks in Python. It acts on every sixth tick, so warp and frame rate change nothing."""

    def act(self, sim: "Simulation") -> None: ...

    def notice(self, sim: "Simulation", event: Event) -> None:
        """Called at the end of the tick in which the event happened."""


class Simulation(Registry):
    """Players, ships and projectiles in a world. It starts empty, and a tick is 1/60 s."""

    def __init__(self, world: World, time: float = 0) -> None:
        super().__init__(world, time)
        self.events: deque[Event] = deque(maxlen=256)
        """The latest events; `step` also returns its own."""
        self.agents: list[Agent] = []
        self._fresh_events: list[Event] = []
        self._predictor = Predictor()

    def step(self, ticks: int = 1) -> list[Event]:
        """Advance by whole ticks, and return what happened in them."""
        left = whole_number("ticks", ticks)
        while left:
            if self._prepared_ticks <= 0:
                self._prepare_ticks()
            count = min(left, self._prepared_ticks)
            if self.agents:
                count = min(count, AGENT_TICKS - self.ticks % AGENT_TICKS)
            done = run_ticks(self.state, count)
            left, self._prepared_ticks = left - done, self._prepared_ticks - done
            if self.state.clock[0]["has_event"]:
                self._handle_events()
            if self._merger and self._merger.time <= self.time:
                self._merge(self._merger)
            if self.agents and self.ticks % AGENT_TICKS == 0:
                for agent in list(self.agents):
                    agent.act(self)
        events, self._fresh_events = self._fresh_events, []
        return events

    def prepare(self) -> None:
        """Compile or load the tick, without running one."""
        run_ticks(self.state, 0)

    def throw(self, player: Player, velocity: ArrayLike, *, kind: str = "arrow") -> Projectile:
        """Throw from a player's shoulder, with a velocity in world axes relative to the player.

        Thrown things come from a pool: in time a newer throw takes this one's place, and it is `expired`.
        """
        (position, carried), relative = player.muzzle, vector("velocity", velocity)
        projectile = self.launch(position, carried + relative, kind=kind, pooled=True)
        projectile.flight["thrower"] = projectile.record["thrower"] = player.frame_id
        momentum = vec(relative) * projectile.mass
        recoil(player, momentum / -player.mass)
        if ship := player.ship:
            # A player is a point mass at the feet, so the twist of a throw from the shoulder is the ship's.
            ship.collider["angular_impulse"] -= cross(vec(position - player.position), momentum)
        return projectile

    def preview(
        self, player: Player, velocity: ArrayLike, *, kind: str = "arrow", duration: float = 600
    ) -> Prediction:
        """The flight that `throw` would make. Its arrays are overwritten by the next preview."""
        position, carried = player.muzzle
        launch = carried + vector("velocity", velocity)
        self._predictor.start(self.world.kind(kind), position, launch, self.time, player.frame_id)
        return self._predictor.run(self.scenery, number("duration", duration, low=0))

    def release_rails(self) -> None:
        """From now on the bodies move under their mutual gravity."""
        self.take_up(self.world.released(at=self.time))

    def next_collision(self, within: float) -> Merger | None:
        """The first merger of two bodies in the next so many seconds, if one is coming."""
        return self.world.next_merger(self.time, self.time + number("within", within, low=0))

    def return_to_start(self, traveller: Player | Ship) -> None:
        """Put a player back at the start, or a ship in its parking place and its crew at the start."""
        if (start := self.world.start) is None:
            return
        if isinstance(traveller, Ship):
            for player in traveller.crew:
                player.move_to(start)
            traveller.controls.thrust = traveller.controls.torque = (0, 0, 0)
            traveller.autopilot.disengage()
            traveller.park_at(*ship_parking(self.world, start))
        else:
            traveller.move_to(start)
        self.announce(Event("return", self.time, f"{traveller.name} is back at the start", traveller))

    def save(self, path: FilePath) -> None:
        """Write the whole state and its world to a file, from which `load` goes on bit for bit."""
        save_simulation(self, path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return load_simulation(cls, path)

    def announce(self, event: Event) -> None:
        self.events.append(event)
        self._fresh_events.append(event)
        for agent in list(self.agents):
            agent.notice(self, event)

    def _merge(self, merger: Merger | None) -> None:
        """One merger may bring on others within the same tick."""
        while merger:
            stranded = carry_through(self, merger)
            self.announce(collision_event(self, merger, stranded))
            if self.world.body(merger.survivor).star:
                for traveller in stranded:
                    self.return_to_start(traveller)
            merger = self.world.next_merger(merger.time, self.time)

    def _handle_events(self) -> None:
        self.state.clock[0]["has_event"] = False
        for event in raised_events(self):
            self.announce(event)
            if event.kind == "burn" and isinstance(event.subject, Player):
                self.return_to_start(event.subject)
        for ship in self.ships:
            if ship.record["wreck_ticks"] == 1:
                self.return_to_start(ship)
