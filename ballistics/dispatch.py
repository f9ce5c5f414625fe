"""Method calls that work in kernels too, so that one algorithm can serve many kinds of object."""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from ballistics.compiled import JIT_OPTIONS


def method(name: str) -> Callable[..., Any]:
    """A function that calls the named method of its first argument, which in kernels is a NamedTuple.

    Choosing the code from the type keeps kernels cacheable, which passing them a function would not.
    """

    def call(receiver: Any, *arguments: Any) -> Any:
        return getattr(receiver, name)(*arguments)

    def choose(receiver: Any, *_: Any) -> Any:
        return getattr(receiver.instance_class, name)

    overload(call, strict=False, prefer_literal=False, jit_options=JIT_OPTIONS)(choose)
    return call
