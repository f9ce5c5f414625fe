"""How functions are compiled, and where the machine code is kept.

A `@kernel` is called from Python and cached on disk. A `@jitable` function is compiled into the
kernels that call it, and stays plain Python when called from Python. Kernels release the GIL, divide
by zero as NumPy does, and cannot allocate: they fill the caller's arrays and return a status.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from ballistics.linking import link

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^from ((?:ballistics|orbits)[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile on first call, caching under a key that changes whenever the code it can reach does."""
    # Numba's own key covers one file only, so it would serve stale code after a callee elsewhere changed.
    # Told of a folder that it cannot write, it would go back to that key: then it is better not to cache.
    users_folder = numba.config.CACHE_DIR
    folder = Path(
        users_folder or platformdirs.user_cache_path("pocket-orbits"), _fingerprint(function.__module__)
    )
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    numba.config.CACHE_DIR = str(folder)
    try:
        # Without reference counting, passing arrays between helpers is free and compiling takes half as long.
        jit = numba.njit(cache=os.access(folder, os.W_OK), nogil=True, error_model="numpy", _nrt=False)
        return cast(Function, jit(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def jitable(function: Function) -> Function:
    """Let kernels call this function, with every argument given by position."""
    link(function, lambda _: function, inline=False)
    return function


def inlined(function: Function) -> Function:
    """Like `jitable`, and always inlined: for the bodies of loops that must vectorise."""
    link(function, lambda _: function, inline=True)
    return function


def method(name: str) -> Callable[..., Any]:
    """A function that calls the named method of its first argument, which in kernels is a NamedTuple.

    Choosing the code from the type keeps kernels cacheable, which passing them a function would not.
    """

    def call(receiver: Any, *arguments: Any) -> Any:
        return getattr(receiver, name)(*arguments)

    link(call, lambda owner: getattr(owner, name), inline=False)
    return call


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module and of all that it reaches through `from package.module import name`."""
    reached, pending = {module}, [module]
    while pending:
        imported = {name.decode() for name in _OWN_IMPORT.findall(_source(pending.pop()))}
        pending += imported - reached
        reached |= imported
    return hashlib.sha256(b"".join(_source(name) for name in sorted(reached))).hexdigest()[:16]
