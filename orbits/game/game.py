"""A game that records all that is done to it, and can be saved."""

from dataclasses import asdict
from typing import Any, Self

from pydantic import BaseModel

from orbits.arguments import whole_number
from orbits.files import FilePath
from orbits.game.actions import Action, Result
from orbits.game.merger_watch import MergerWatch
from orbits.game.range_layout import range_fixtures
from orbits.game.recording import CHECK_TICKS, Recording
from orbits.game.spawning import add_crewmate, spawn_first_player
from orbits.game.state import GameState, StoredGame
from orbits.sim.entities.player import Player
from orbits.sim.events import Event
from orbits.sim.reloading import carry_over
from orbits.sim.simulation import Simulation
from orbits.sim.storage.archive import Archive
from orbits.sim.storage.snapshot import StoredSimulation, restore, snapshot, write_save
from orbits.world.world import World


class _GameSave(BaseModel):
    simulation: StoredSimulation
    game: StoredGame | None = None


class Game(GameState):
    """Read anything from `sim`, but change it only through `apply`, or a replay will not match."""

    def __init__(self, world: World, time: float = 0) -> None:
        sim = Simulation(world.with_fixtures(list(range_fixtures(world))), time)
        spawn_first_player(sim)
        for ship in sim.ships:
            ship.controls.damping = True
        self._set_up(sim, StoredGame())
        self._start_recording()

    @classmethod
    def load(cls, path: FilePath, like: World | None = None) -> Self:
        """A save of the world `like` loads at once, sharing its ground."""
        archive = Archive(path, "save")
        with archive.reading():
            return cls.restored(archive.snapshot, like)

    @classmethod
    def restored(cls, data: Any, like: World | None = None) -> Self:
        """From a snapshot. A script's simulation opens too, with a player added if it has none."""
        save, game = _GameSave.model_validate(data), cls.__new__(cls)
        sim = restore(Simulation, save.simulation, like)
        if not sim.players:
            spawn_first_player(sim)
        game._set_up(sim, save.game or StoredGame())
        game._start_recording()
        return game

    def save(self, path: FilePath) -> None:
        write_save(self.sim, path, self.snapshot())

    def snapshot(self) -> dict[str, Any]:
        """What `restored` takes. It shares nothing that changes."""
        return {"simulation": snapshot(self.sim), "game": self._stored()}

    def apply(self, player: Player, action: Action[Result]) -> Result:
        """An action that raises changes nothing, and is not recorded."""
        actor = {} if player is self.active_player else {"by": player.index}
        result = action.apply(self, player)
        if result or not action.continuous:
            arguments, keywords = action.arguments()
            self.recording.add(action.name, *arguments, **keywords, **actor)
        return result

    def step(self, ticks: int = 1) -> list[Event]:
        """Advance by whole ticks. Returns what happened in them, and in the actions since the last step."""
        sim, events, ticks = self.sim, [], whole_number("ticks", ticks)
        while ticks >= (to_check := CHECK_TICKS - sim.ticks % CHECK_TICKS):
            events += sim.step(to_check)
            ticks -= to_check
            self.recording.add_checkpoint()
            if self.recording.full:
                self._start_recording()
        return events + sim.step(ticks)

    def reloaded(self, world: World) -> Self:
        """A game in an edited world, at the same time, with the crew, ships and shots where they were."""
        now = self.sim.time
        game = type(self)(world.merged_until(now), now)
        for _ in self.sim.players[1:]:
            add_crewmate(game.sim, None)
        game.guide.take_over(self.guide, carry_over(self.sim, game.sim))
        game.active_player = game.sim.players[self.active_player.index]
        game._start_recording()
        return game

    def _set_up(self, sim: Simulation, stored: StoredGame) -> None:
        others = list(sim.agents)
        GameState.__init__(self, sim, stored)
        sim.agents.append(MergerWatch(self._follow_merger))
        self._agents = [agent for agent in sim.agents if agent not in others]

    def _follow_merger(self) -> None:
        stored = StoredGame.model_validate(self._stored())
        self.sim.agents = [agent for agent in self.sim.agents if agent not in self._agents]
        self._set_up(self.sim, stored)

    def _start_recording(self) -> None:
        self.recording = Recording(self.sim, self.snapshot())
        """All that was done since the game began or was loaded."""

    def _stored(self) -> dict[str, Any]:
        turret = asdict(self.range.turret.state) if self.range.turret else None
        return {"active": self.active_player.index, "guide": asdict(self.guide.progress), "turret": turret}
