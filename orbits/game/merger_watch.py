"""Setting a game up afresh when two bodies merge."""

from collections.abc import Callable

from orbits.sim.events import Event
from orbits.sim.simulation import Simulation


class MergerWatch:
    """An agent. The others hold bodies and places of the old world, so they are made again as a load would
    make them, which also keeps a loaded game in step with one that went on."""

    def __init__(self, start_again: Callable[[], None]) -> None:
        self._start_again = start_again

    def act(self, sim: Simulation) -> None:
        pass

    def notice(self, sim: Simulation, event: Event) -> None:
        if event.merger:
            self._start_again()
