"""Kernels as plain Python: for debuggers and coverage, and to stand in while they are being compiled.

Python raises where compiled code gives infinity or NaN, and kernels rely on those. So each function gets a
twin, built from its own file line for line, with the operations that can raise handed to NumPy.
"""

import ast
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from types import CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from ballistics.kernels.fingerprint import nested_code


def _forgiving(function: Callable[..., Any], fallback: Any) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (ArithmeticError, TypeError, ValueError):  # a TypeError for SIMD lanes
            return fallback(*arguments)

    return call if fallback else function


def _no_integer(value: float) -> int:
    """What the processor makes of infinity or NaN."""
    return int(np.float64(value).astype(np.int64))


_RULES = SimpleNamespace(
    **{name: _forgiving(value, getattr(np, name, None)) for name, value in vars(math).items()}
    | {function.__name__: _forgiving(function, _no_integer) for function in (int, math.floor, math.ceil)},
    divisor=lambda value: np.array(value)[()] if type(value) in (int, float) and not value else value,
    base=lambda value: np.float64(value) if type(value) is float else value,
)
_namespaces: dict[int, dict[str, Any]] = {}


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        match node.func:
            case ast.Name("int" as name) | ast.Attribute(ast.Name("math"), name):
                node.func = _rule(name, node.func)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            node.left = _through("base", node.left)
        elif isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod):
            node.right = _through("divisor", node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AugAssign:
        node.value = self.visit_BinOp(ast.BinOp(ast.Constant(0), node.op, node.value)).right
        return node


def _rule(name: str, place: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Attribute(ast.Name("__rules__", ast.Load()), name, ast.Load()), place)


def _through(name: str, value: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_rule(name, value), [value], []), value)


@cache
def _rewritten(path: str) -> dict[tuple[str, int], CodeType]:
    tree = ast.fix_missing_locations(_Rewriter().visit(ast.parse(Path(path).read_bytes())))
    return {
        (code.co_qualname, code.co_firstlineno): code for code in nested_code(compile(tree, path, "exec"))
    }


@cache
def twin(function: Callable[..., Any]) -> Callable[..., Any]:
    """It calls the twins of the kernels and helpers that the function names."""
    code = function.__code__
    code = _rewritten(code.co_filename)[code.co_qualname, code.co_firstlineno]
    cells = tuple(CellType(_as_twin(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(code, _namespace(function.__globals__), None, function.__defaults__, cells)


def _namespace(module: dict[str, Any]) -> dict[str, Any]:
    if id(module) not in _namespaces:
        # It is listed before it is filled, because its own functions ask for it.
        names = _namespaces[id(module)] = {"__rules__": _RULES}
        names |= {name: _as_twin(value) for name, value in module.items()}
    return _namespaces[id(module)]


def _as_twin(value: Any) -> Any:
    if isinstance(value, Dispatcher):
        return twin(value.py_func)
    return twin(value) if isinstance(value, FunctionType) and "inline" in vars(value) else value


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like a compiled kernel, it warns of nothing and returns Python's own numbers."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        with np.errstate(all="ignore"):
            return _plain(twin(function)(*arguments, **keywords))

    return call


@contextmanager
def standing_in(*packages: str) -> Iterator[None]:
    """While this lasts, these packages' kernels run as Python unless loaded. Results agree to rounding."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(packages)]
    found = {value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)}
    kernels = [kernel for kernel in found if kernel.py_func.__module__.startswith(packages)]
    for kernel in kernels:
        # Numba's dispatcher calls whatever this returns, when it has no code for the arguments.
        kernel._compile_for_args = lambda *_, function=kernel.py_func: interpreted(function)
    try:
        yield
    finally:
        for kernel in kernels:
            del kernel._compile_for_args


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_plain, value))
    return value.item() if isinstance(value, np.number | np.bool_) else value
