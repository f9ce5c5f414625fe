"""What every solver returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar, overload

from ballistics.drag import Resistance
from ballistics.kernels.vector import Array


class TimeInAir(float):
    """The flight time of a shot solved under drag. It is all that `compensate` sees of the solving."""

    resistance: Resistance


def time_under(drag: Resistance | None, time: float) -> float:
    if drag is not None:
        time = TimeInAir(time)
        time.resistance = drag
    return time


@dataclass(eq=False, slots=True)
class Shot:
    """Launch at `velocity`, relative to the shooter, to meet the target at `impact` after `time`."""

    velocity: Array
    time: float
    impact: Array

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)


AnyShot = TypeVar("AnyShot", bound=Shot, covariant=True)

_FLIGHT_TIME = attrgetter("time")


class Solutions(Sequence[AnyShot]):
    """Shots, quickest first. With none it is falsy and `reason` says why.

    `needed_speed` is the least speed that would reach the target, where too little speed is the reason.
    """

    __slots__ = ("_high", "_shots", "needed_speed", "reason")

    def __init__(
        self,
        shots: Iterable[AnyShot] = (),
        reason: str = "",
        needed_speed: float | None = None,
        high: AnyShot | None = None,
    ) -> None:
        self._shots, self._high = sorted(shots, key=_FLIGHT_TIME), high
        self.reason = "" if self._shots else reason
        self.needed_speed = None if self._shots else needed_speed

    @property
    def low(self) -> AnyShot | None:
        """The quickest, flattest arc."""
        return self._shots[0] if self._shots else None

    @property
    def high(self) -> AnyShot | None:
        """The longest, highest arc. At a fixed speed round a planet, that is not a longer one through it."""
        return self._high or (self._shots[-1] if self._shots else None)

    @overload
    def __getitem__(self, index: int) -> AnyShot: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[AnyShot]: ...
    def __getitem__(self, index: int | slice) -> AnyShot | Sequence[AnyShot]:
        if self.reason and not isinstance(index, slice):
            raise IndexError(f"there is no shot: {self.reason}")
        return self._shots[index]

    def __len__(self) -> int:
        return len(self._shots)

    def __iter__(self) -> Iterator[AnyShot]:
        return iter(self._shots)

    def __repr__(self) -> str:
        return f"Solutions({self._shots})" if self._shots else f"Solutions(reason={self.reason!r})"
