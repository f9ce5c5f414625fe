"""How functions are compiled.

A `@kernel` is called from Python and cached on disk. A `@jitable` function is compiled into the
kernels that call it, and stays plain Python when called from Python. Kernels release the GIL, divide
by zero as NumPy does, and cannot allocate: they fill the caller's arrays and return a status.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ballistics.kernels.cache import KernelCache
from ballistics.kernels.linking import link
from ballistics.kernels.uncompiled import interpreted, twin

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, caching under a key that changes whenever the code it can reach does."""
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted(function))
    # Without reference counting, passing arrays between helpers is free and compiling takes half as long.
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def jitable(function: Function) -> Function:
    """Let kernels call this function, with every argument given by position."""
    return _linked(function, inline=False)


def inlined(function: Function) -> Function:
    """Like `jitable`, and always inlined: for the bodies of loops that must vectorise."""
    return _linked(function, inline=True)


def _linked(function: Function, *, inline: bool) -> Function:
    vars(function)["inline"] = inline  # for its fingerprint and its twin
    link(function, lambda _: function, inline=inline)
    return function


class _Record(np.void):  # type: ignore[misc]
    """It has a property for each field of any record, which is 20 times as fast as `np.record`'s search."""

    __slots__ = ()


def record_dtype(fields: list[Any]) -> np.dtype[Any]:
    """For records whose fields are attributes, in kernels and in Python alike."""
    for name, *_ in fields:
        if not hasattr(_Record, name):
            setattr(_Record, name, _field(name))
    return np.dtype((_Record, np.dtype(fields, align=True)))


def _field(name: str) -> property:
    return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))


def method(name: str) -> Callable[..., Any]:
    """A function that calls the named method of its first argument, which in kernels is a NamedTuple.

    Choosing the code from the type keeps kernels cacheable, which passing them a function would not.
    """

    def call(receiver: Any, *arguments: Any) -> Any:
        if numba.config.DISABLE_JIT and isinstance(receiver, tuple):
            return twin(getattr(type(receiver), name))(receiver, *arguments)
        return getattr(receiver, name)(*arguments)

    link(call, lambda owner: getattr(owner, name), inline=False)
    return call
