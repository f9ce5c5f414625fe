"""What a game adds to a simulation, and what actions act on."""

from pydantic import BaseModel, model_validator

from orbits.errors import InputError, suggest
from orbits.game.guide import Guide, Progress
from orbits.game.hatch import RampKeeper
from orbits.game.practice_range import PracticeRange, TurretState
from orbits.game.spawning import OrbitRespawner
from orbits.game.weapons import Weapon, weapons_for
from orbits.sim.entities.ship import Ship
from orbits.sim.simulation import Simulation
from orbits.sim.storage.archive import CorruptData
from orbits.world.world import World


class StoredGame(BaseModel):
    active: int = 0
    guide: Progress = Progress()
    turret: TurretState | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, data: object) -> object:
        """It kept one player's laps and odometer, among the guide's own keys."""
        if isinstance(data, dict) and isinstance(guide := data.get("guide"), dict) and "laps" in guide:
            return data | {"guide": guide | {"walks": {str(data.get("active", 0)): guide}}}
        return data


class GameState:
    def __init__(self, sim: Simulation, stored: StoredGame) -> None:
        if not (0 <= stored.active < len(sim.players) and stored.guide.fits(sim)):
            raise CorruptData("its game names a player, shot or body that is not there")
        self.sim, self.weapons = sim, weapons_for(sim.world)
        self.active_player = sim.players[stored.active]
        """Whom a window follows. Saves and replays keep it, and no rule of the game reads it."""
        self.range, self.guide = PracticeRange(sim), Guide(sim, stored.guide)
        if self.range.turret and stored.turret:
            self.range.turret.state = stored.turret
        sim.agents += [self.range if sim.world.start else OrbitRespawner(), self.guide, RampKeeper()]

    @property
    def world(self) -> World:
        return self.sim.world

    @property
    def ship(self) -> Ship | None:
        """The one that the crew shares."""
        return self.sim.ships[0] if self.sim.ships else None

    def weapon(self, name: str) -> Weapon:
        if name not in self.weapons:
            raise InputError(f"there is no weapon called {name!r}; {suggest(str(name), self.weapons)}")
        return self.weapons[name]
