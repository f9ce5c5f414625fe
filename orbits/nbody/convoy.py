"""Two watched runs for the cost of one: that of the bodies with mass, and that of the tracers among them.

The second has to move the bodies with mass too. So it can serve both, for as long as no tracer has any say in
where a step ends: the adaptive method then gives the bodies with mass the very path that they take alone.
"""

import numpy as np

from orbits.nbody.lanes import aligned_copy, in_lanes
from orbits.nbody.watched_run import WatchedRun
from orbits.nbody.watching import RANGES, Halt, Samples


class Convoy(WatchedRun):
    """Advance this in place of `leaders`, which is kept up to date. `tracers` is, once they have parted."""

    def __init__(self, leaders: WatchedRun, tracers: WatchedRun) -> None:
        """Neither may have started."""
        vars(self).update(vars(tracers))
        self._leaders, self._tracers, self._count = leaders, tracers, len(leaders.bodies)
        self.pairs, self.bodies = np.concatenate([leaders.pairs, tracers.pairs]), tracers.bodies.copy()
        self._watch = tracers._watch._replace(
            bodies=self.bodies,
            pairs=self.pairs,
            followers=in_lanes((self._series.pairs.max(axis=1) >= self._count).astype(float)),
            leading_pairs=len(leaders.pairs),
        )
        self._tangent = tracers._tangent.behind(leaders._tangent, self._count, self._hierarchy)
        self._samples = self._samples._replace(
            megno=np.zeros((len(self._samples.megno), len(self._tangent.growth)))
        )
        same_samples = len(leaders._samples.megno) == len(self._samples.megno)
        self._together = same_samples and leaders._watch.close_pass == self._watch.close_pass

    def advance(self, until: float) -> Halt:
        if not self._together:
            return self._leaders.advance(until)
        self.bodies[: self._count], self.pairs[: len(self._leaders.pairs)] = (
            self._leaders.bodies,
            self._leaders.pairs,
        )
        halt = super().advance(until)
        self._update(self._leaders, slice(1))
        if halt in (Halt.PARTED, Halt.STUCK) or (halt == Halt.STRAYED and self.culprit >= self._count):
            self.part()
            return Halt.FINISHED if self.time == until else Halt.PAUSED
        return halt

    def part(self) -> None:
        """From here, each goes on by itself."""
        if not self._together:
            return
        self._together, self._scout = False, None
        self._update(self._tracers, slice(1, None))
        self._tracers._tangent.clear_first(self._count)
        for run in (self._leaders, self._tracers):
            run._samples = Samples(*(column.copy() for column in run._samples))

    @property
    def reached(self) -> float:
        return super().reached if self._together else self._leaders.reached

    def _update(self, run: WatchedRun, growth: slice) -> None:
        count, tangent = len(run.bodies), self._tangent
        run._state = self._state.first(count)
        run._tangent = run._tangent._replace(
            state=tangent.state.first(count),
            squares=aligned_copy(tangent.squares[: len(run._tangent.squares)]),
            growth=tangent.growth[growth].copy(),
        )
        positions, velocities, megno = self._samples
        run._samples = Samples(positions[:, :count], velocities[:, :count], megno[:, growth])
        run._watch.clock[:], run.method = self._watch.clock, self.method
        for name in RANGES:
            run.bodies[name] = self.bodies[name][:count]
