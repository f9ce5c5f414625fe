"""When a lock has served its purpose. Left on, it would have `match` chase the last place visited."""

from typing import Literal

from orbits.sim.entities.handles import NO_FRAME, FrameId
from orbits.sim.entities.player import Player


class LockWatch:
    """A lock is spent once the player has flown to its body, stood there, and left again."""

    def __init__(self) -> None:
        self._lock: tuple[Player, FrameId] | None = None
        self._stage: Literal["made there", "bound", "reached"] = "made there"

    def is_spent(self, player: Player) -> bool:
        """To be asked in every frame."""
        traveller, lock = player.ship or player, player.lock_id
        there = lock == NO_FRAME or traveller.dominant_id == lock
        if (player, lock) != self._lock:
            self._lock, self._stage = (player, lock), "made there" if there else "bound"
        if there and traveller.grounded and self._stage == "bound":
            self._stage = "reached"
        return self._stage == "reached" and not there
