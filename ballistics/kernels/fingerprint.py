"""What a kernel's machine code depends on, as a hash.

Numba compiles a function's bytecode with the values that its global names have at that moment, so those are
what is hashed. It does not matter how a name came by its value, and an edit to anything else costs nothing.
"""

import dis
import enum
import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import types
from numba.core.extending import _Intrinsic

from ballistics.kernels.references import Reference

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_VERSIONS = (sys.version, llvmlite.__version__, numba.__version__, np.__version__)
# These teach the compiler, which no kernel's names show.
_PLUMBING = [
    Path(__file__).with_name(f"{name}.py").read_bytes()
    for name in ("__init__", "cache", "linking", "references", "vector")
]
_SETTING = re.compile("(?!CACHE_DIR|.*THREAD)[A-Z][A-Z_0-9]*")
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_first_seen: dict[FunctionType, str] = {}


def fingerprint(function: Callable[..., Any], arguments: tuple[Any, ...], processor: Any) -> str:
    """For a kernel called with arguments of these Numba types."""
    settings = {name: value for name, value in vars(numba.config).items() if _SETTING.fullmatch(name)}
    reached: dict[FunctionType, None] = {}
    parts = [_describe((function, *arguments), (), reached)]
    while len(parts) <= len(reached):
        for found in list(reached)[len(parts) - 1 :]:
            code, names, global_names = _read(found.__code__)
            values = [cell.cell_contents for cell in found.__closure__ or ()]
            values += [
                found.__defaults__,
                vars(found).get("inline"),
                *map(found.__globals__.get, global_names),
            ]
            # Numbered among its own callees, so that it reads the same whichever kernel reached it first.
            callees: dict[FunctionType, None] = {}
            now = code + _describe(tuple(values), names, callees)
            reached |= callees
            links = repr(list(map(list(reached).index, callees)))
            # A helper is compiled once in a process, so it may hold values that have changed since.
            parts.append(links + now + _first_seen.setdefault(found, now))
    whole = repr((_VERSIONS, sorted(settings.items()), processor, parts)).encode()
    return hashlib.sha256(b"".join([whole, *_PLUMBING])).hexdigest()[:24]


def _describe(value: Any, names: tuple[str, ...], reached: dict[FunctionType, None]) -> str:
    """Adds our functions to `reached`. `names` are the attributes that may be read from a module."""

    def each(*parts: Any) -> str:
        return f"({', '.join(_describe(part, names, reached) for part in parts)})"

    match value:
        case tuple():
            return each(type(value), *value)
        case np.ndarray() | np.void():
            fields = value.dtype.names  # one by one, because the padding between them holds anything
            content = each(*(value[name] for name in fields)) if fields else value.tobytes()
            return repr((value.dtype, value.shape, value.strides, content))
        case types.BaseTuple():
            return each(str(value), getattr(value, "instance_class", None), *value)
        case Reference():
            return f"&{each(value.referent)}"
        case types.Type():
            return str(value)
        case numba.core.dispatcher.Dispatcher():
            return each(value.py_func, repr(value.targetoptions))
        case _Intrinsic():
            # Its module may teach the compiler more than this one function.
            return each(value._defn, _source(value._defn.__code__.co_filename))
        case ModuleType() if _is_ours(value.__name__):
            # Submodules may lead back here, so each step uses up its name.
            return "".join(
                _describe(getattr(value, name), names[:index] + names[index + 1 :], reached)
                for index, name in enumerate(names)
                if hasattr(value, name)
            )
        case ModuleType():
            return value.__name__
        case enum.Enum():
            return each(type(value), value.name)
        case enum.EnumMeta():
            return repr((value, value.__members__))
        case type() if hasattr(value, "_fields"):
            members = (part for base in value.__mro__[:-2] for part in vars(base).values())
            methods = [part for part in members if isinstance(part, FunctionType)]
            return each(repr(value), value._fields, *value._field_defaults.items(), *methods)  # type: ignore[attr-defined]
        case FunctionType() if _is_ours(value.__globals__.get("__name__", "")):
            reached.setdefault(value)
            return f"{value.__module__}.{value.__qualname__}#{list(reached).index(value)}"
        case list() | dict() | set():
            return "no kernel can read it"
    return re.sub(" at 0x[0-9a-fA-F]+", "", repr(value)) if not isinstance(value, str) else repr(value)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES and not module.startswith("namedtuple_")


@cache
def _source(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@cache
def _read(outer: CodeType) -> tuple[str, tuple[str, ...], list[str]]:
    """A function's code without its line numbers, all the names in it, and the global ones among them."""
    text, names, global_names = "", list[str](), []
    for code in nested_code(outer):
        steps, constants = code.co_code, [part for part in code.co_consts if not isinstance(part, CodeType)]
        text += repr((steps, code.co_exceptiontable, code.co_names, code.co_varnames, constants))
        names += [*code.co_names, *(part for part in constants if isinstance(part, str))]
        # `dis.get_instructions` is slower, and this runs at every launch.
        for at in range(0, len(steps), 2):
            if steps[at] == _LOAD_GLOBAL:
                high = steps[at - 1] if steps[at - 2] == dis.EXTENDED_ARG else 0
                global_names.append(code.co_names[(high << 8 | steps[at + 1]) >> 1])
    return text, tuple(dict.fromkeys(names)), sorted(set(global_names))


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)
