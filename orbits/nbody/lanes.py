"""Several floats that one instruction adds or multiplies: SIMD for kernels.

LLVM vectorises only long, simple loops, and a planetary system has few bodies. `Lanes` has a float's
arithmetic, so a formula is written once, and serves one value or `WIDTH` of them. A `Vec` may hold lanes.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ballistics.kernels import inlined
from ballistics.kernels.vector import Array, Vec

_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")
WIDTH = 8 if _AVX512 else 4
"""One register with AVX-512 or AVX2, and two on ARM."""
Lanes: TypeAlias = float

_CACHE_LINE = 64
_WIDTH_BITS = WIDTH.bit_length() - 1
_DOUBLE = ir.DoubleType()
_VECTOR = ir.VectorType(_DOUBLE, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(*shape: int) -> Array:
    """Zeros placed so that no group of lanes straddles two cache lines."""
    size = math.prod(shape)
    spare = np.zeros(size + _CACHE_LINE // 8)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % _CACHE_LINE // 8
    return spare[skip : skip + size].reshape(shape)


def aligned_copy(values: Array) -> Array:
    copy = aligned_zeros(*values.shape)
    copy[:] = values
    return copy


def blocks_for(count: int) -> int:
    """How many groups of lanes hold this many values."""
    return -(-count // WIDTH)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    lanes = ir.Constant(_VECTOR, ir.Undefined)
    for lane in range(WIDTH):
        lanes = builder.insert_element(lanes, value, cgutils.int32_t(lane))
    return lanes


def _teach(emit: Callable[..., Any], *operations: Callable[..., Any]) -> None:
    """Define binary operations on lanes, with a float allowed on either side."""
    operands = [(_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # "contract" lets a product and a sum fuse; nothing is reordered.
        return emit(builder, *(_spread(builder, value) for value in values), flags=["contract"])

    for operation in operations:
        type_callable(operation)(lambda _: lambda a, b: _LANES if (a, b) in operands else None)
        for pair in operands:
            lower_builtin(operation, *pair)(lower)


_teach(ir.IRBuilder.fadd, operator.add, operator.iadd)
_teach(ir.IRBuilder.fsub, operator.sub, operator.isub)
_teach(ir.IRBuilder.fmul, operator.mul, operator.imul)
_teach(ir.IRBuilder.fdiv, operator.truediv, operator.itruediv)
type_callable(math.sqrt)(lambda _: lambda a: _LANES if a == _LANES else None)


@lower_builtin(math.sqrt, _LANES)  # type: ignore[untyped-decorator]
def _sqrt(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    root = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, root, f"llvm.sqrt.v{WIDTH}f64"), values
    )


def _pick(_: Any, lanes: Any, lane: Any) -> Any:
    return types.float64(lanes, lane), lambda context, builder, signature, values: builder.extract_element(
        *values
    )


def _filled(_: Any, value: Any) -> Any:
    return _LANES(types.float64), lambda context, builder, signature, values: _spread(builder, *values)


def _chooser(comparison: str) -> Any:
    def choose(_: Any, a: Any, b: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            x, y = (_spread(builder, value) for value in values) if b == _LANES else values
            return builder.select(builder.fcmp_ordered(comparison, y, x), y, x)

        return b(a, b), lower

    return intrinsic(choose)


def _all_within(_: Any, lanes: Any, limit: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if lanes != _LANES:
            return builder.fcmp_ordered("<=", *values)
        beyond = builder.fcmp_unordered(">", values[0], _spread(builder, values[1]))
        return builder.icmp_unsigned("==", builder.bitcast(beyond, mask := ir.IntType(WIDTH)), mask(0))

    return types.boolean(lanes, types.float64), lower


def _shuffler(sources: list[int]) -> Callable[[Lanes], Lanes]:
    """Each lane takes the value of the lane named for it, or zero if there is none such."""
    if config.DISABLE_JIT:
        inside = np.isin(sources, range(WIDTH))
        return lambda lanes: _copied(np.where(inside, np.take(lanes, sources, mode="clip"), 0.0))

    def shuffle(_: Any, lanes: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            mask = [source if 0 <= source < WIDTH else WIDTH for source in sources]
            zeros, indices = _VECTOR([0.0] * WIDTH), ir.VectorType(cgutils.int32_t, WIDTH)(mask)
            return builder.shuffle_vector(values[0], zeros, indices)

        return _LANES(lanes), lower

    return cast(Callable[[Lanes], Lanes], intrinsic(shuffle))


def _inverse_power(halves: int, terms: int) -> Any:
    """x^(−halves / 2). Dividing and rooting are slow on wide vectors, so AVX-512's 14-bit estimate y is
    mended by some terms of the binomial series in its error, 1 − x y or 1 − x y²."""
    if config.DISABLE_JIT:
        return lambda x: 1.0 / np.sqrt(x) ** halves if halves % 2 else 1.0 / x

    def power(_: Any, x: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def call(name: str, *arguments: Any) -> Any:
                kind = ir.FunctionType(values[0].type, [argument.type for argument in arguments])
                return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

            def fused(*arguments: Any) -> Any:
                return call(f"llvm.fma.v{WIDTH}f64", *(_spread(builder, part) for part in arguments))

            value, one = values[0], _spread(builder, _DOUBLE(1.0)) if x == _LANES else _DOUBLE(1.0)
            if not (_AVX512 and x == _LANES):
                root = call(f"llvm.sqrt.v{WIDTH}f64" if x == _LANES else "llvm.sqrt.f64", value)
                return builder.fdiv(one, (root, value, builder.fmul(root, value))[halves - 1])
            estimator = f"llvm.x86.avx512.{'rsqrt' if halves % 2 else 'rcp'}14.pd.512"
            estimate = call(estimator, value, value, cgutils.int8_t(-1))
            inverse = builder.fmul(estimate, estimate) if halves % 2 else estimate
            estimate = builder.fmul(estimate, inverse) if halves == 3 else estimate
            error = fused(builder.fneg(value), inverse, one)
            factors = np.cumprod([(halves / 2 + n) / (n + 1) for n in range(terms)]).tolist()
            series = _DOUBLE(factors.pop()) if terms else None
            for factor in reversed(factors):
                series = fused(series, error, _DOUBLE(factor))
            return fused(builder.fmul(estimate, error), series, estimate) if terms else estimate

        return x(x), lower

    return intrinsic(power)


pick: Callable[[Lanes, int], float] = intrinsic(_pick)
filled: Callable[[float], Lanes] = intrinsic(_filled)
larger: Callable[[Lanes, Lanes], Lanes] = _chooser(">")
"""`max`, lane by lane. The first may be a float beside lanes, and is kept where the second is NaN."""
smaller: Callable[[Lanes, Lanes], Lanes] = _chooser("<")
all_within: Callable[[Lanes, float], bool] = intrinsic(_all_within)
"""Is every lane at most this? NaN is not."""

# These are good to a unit or two in the last place, and may give NaN for zero and infinity.
inverse_root: Callable[[Lanes], Lanes] = _inverse_power(1, 3)
reciprocal: Callable[[Lanes], Lanes] = _inverse_power(2, 3)
inverse_root_cubed: Callable[[Lanes], Lanes] = _inverse_power(3, 3)
rough_reciprocal: Callable[[Lanes], Lanes] = _inverse_power(2, 0)
"""To one part in 16,000 or better."""

rotated: Callable[[Lanes], Lanes] = _shuffler([(lane + 1) % WIDTH for lane in range(WIDTH)])
"""Each lane takes the next one's value."""
rotated_back: Callable[[Lanes], Lanes] = _shuffler([(lane + 1 - WIDTH // 2) % WIDTH for lane in range(WIDTH)])
"""Undoes `WIDTH // 2 - 1` rotations."""
_up_1, _up_2, _up_4, _down_1, _down_2, _down_4 = (
    _shuffler([lane - shift for lane in range(WIDTH)]) for shift in (1, 2, 4, -1, -2, -4)
)


@inlined
def sums_up_to(lanes: Lanes) -> Lanes:
    """Each lane's value plus those of all earlier lanes."""
    lanes = lanes + _up_1(lanes)
    lanes = lanes + _up_2(lanes)
    return lanes + _up_4(lanes) if WIDTH > 4 else lanes


@inlined
def sums_from(lanes: Lanes) -> Lanes:
    """Each lane's value plus those of all later lanes."""
    lanes = lanes + _down_1(lanes)
    lanes = lanes + _down_2(lanes)
    return lanes + _down_4(lanes) if WIDTH > 4 else lanes


def _pointers(context: Any, builder: Any, signature: Any, values: Any, element: Any, count: int) -> list[Any]:
    """Addresses of `count` consecutive elements, from `array[index]` on."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    given = zip(cgutils.unpack_tuple(builder, values[1]), index_type)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    index += [cgutils.intp_t(0)] * (array_type.ndim - len(index))
    # The lengths of an element's own axes are known, which saves registers and multiplications.
    shape = cgutils.unpack_tuple(builder, array.shape)
    if element == _LANES:
        shape[-1] = cgutils.intp_t(WIDTH)
    if count > 1:
        shape[-1 - (element == _LANES)] = cgutils.intp_t(count)
    strides, checked = cgutils.unpack_tuple(builder, array.strides), context.enable_boundscheck
    first = cgutils.get_item_pointer2(
        context, builder, array.data, shape, strides, "C", index, boundscheck=checked
    )
    first = builder.bitcast(first, context.get_value_type(element).as_pointer())
    return [builder.gep(first, [cgutils.intp_t(offset)]) for offset in range(count)]


def _accessors(*, of_vec: bool) -> tuple[Any, Any]:
    count = 3 if of_vec else 1

    def element_of(array: Any, index: Any) -> Any:
        assert array.layout == "C" and array.dtype == types.float64
        return (types.float64, _LANES)[array.ndim - len(index) - of_vec]

    def load(_: Any, array: Any, index: Any) -> Any:
        element = element_of(array, index)
        result = types.NamedUniTuple(element, count, Vec) if of_vec else element

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointers = _pointers(context, builder, signature, values, element, count)
            parts = [builder.load(pointer, align=8) for pointer in pointers]
            return context.make_tuple(builder, result, parts) if of_vec else parts[0]

        return result(array, index), lower

    def store(_: Any, array: Any, index: Any, value: Any) -> Any:
        element = element_of(array, index)

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = cgutils.unpack_tuple(builder, values[2]) if of_vec else [values[2]]
            for part, pointer in zip(parts, _pointers(context, builder, signature, values, element, count)):
                builder.store(_spread(builder, part) if element == _LANES else part, pointer, align=8)
            return context.get_dummy_value()

        return types.none(array, index, value), lower

    return intrinsic(load), intrinsic(store)


# `load(array, index)` is `array[index]`: a float, or lanes where one axis, of length WIDTH, is left over.
# `load_vec` has an axis of length 3 before that. Indices are tuples, never negative.
load: Callable[[Array, tuple[int, ...]], Lanes]
store: Callable[[Array, tuple[int, ...], Lanes], None]
load_vec: Callable[[Array, tuple[int, ...]], Vec]
store_vec: Callable[[Array, tuple[int, ...], Vec], None]
load, store = _accessors(of_vec=False)
load_vec, store_vec = _accessors(of_vec=True)


def _load_in_lane(_: Any, array: Any, index: Any, lane: Any) -> Any:
    assert array.layout == "C" and array.ndim == len(index) + 2
    result = types.NamedUniTuple(types.float64, 3, Vec)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        offset = context.cast(builder, values[2], lane, types.intp)
        rows = (
            builder.bitcast(row, _DOUBLE.as_pointer())
            for row in _pointers(context, builder, signature, values, _LANES, 3)
        )
        return context.make_tuple(builder, result, [builder.load(builder.gep(row, [offset])) for row in rows])

    return result(array, index, lane), lower


load_in_lane: Callable[[Array, tuple[int, ...], int], Vec] = intrinsic(_load_in_lane)
"""One lane of what `load_vec` would give."""


class _LaneArray(np.ndarray[Any, Any]):
    """Lanes with compilation off. As with a float, `+=` makes a new value."""

    def _not_in_place(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = _not_in_place


def _copied(value: Any) -> Any:
    return value.copy().view(_LaneArray) if value.ndim else value


def _store_vec(array: Array, index: tuple[int, ...], value: Vec) -> None:
    array[*index, 0], array[*index, 1], array[*index, 2] = value


if config.DISABLE_JIT:
    pick, store, larger, smaller = cast(Any, (operator.getitem, operator.setitem, np.fmax, np.fmin))
    load_in_lane = lambda array, index, lane: Vec(*array[index][:, lane])  # noqa: E731
    filled = lambda value: _copied(np.full(WIDTH, value))  # noqa: E731
    all_within = lambda lanes, limit: bool(np.all(lanes <= limit))  # noqa: E731
    load = lambda array, index: _copied(array[index])  # noqa: E731
    load_vec, store_vec = lambda array, index: Vec(*map(_copied, array[index])), _store_vec


@inlined
def pick_vec(lanes: Vec, lane: int) -> Vec:
    return Vec(pick(lanes.x, lane), pick(lanes.y, lane), pick(lanes.z, lane))


@inlined
def greatest(lanes: Lanes) -> float:
    """Of the lanes. It is NaN if any of them is."""
    found = pick(lanes, 0)
    for lane in range(1, WIDTH):
        found = found if pick(lanes, lane) <= found or math.isnan(found) else pick(lanes, lane)
    return found


@inlined
def load_lane(vectors: Array, slot: int) -> Vec:
    """One of the vectors in (block, 3, lane), counting through the blocks."""
    return load_in_lane(vectors, (slot >> _WIDTH_BITS,), slot & (WIDTH - 1))


@inlined
def store_lane(vectors: Array, slot: int, value: Vec) -> None:
    block, lane = slot >> _WIDTH_BITS, slot & (WIDTH - 1)
    store(vectors, (block, 0, lane), value.x)
    store(vectors, (block, 1, lane), value.y)
    store(vectors, (block, 2, lane), value.z)


@inlined
def store_rows(rows: Array, block: int, vectors: Vec) -> None:
    """One block into a plain (slot, 3), without its spare lanes."""
    for lane in range(min(WIDTH, len(rows) - block * WIDTH)):
        store_vec(rows, (block * WIDTH + lane,), pick_vec(vectors, lane))


def in_lanes(values: Array) -> Array:
    """(slot, ...) as (block, ..., lane). Spare lanes repeat the last slot."""
    blocks = blocks_for(len(values))
    padded = values.take(np.arange(blocks * WIDTH).reshape(blocks, WIDTH), axis=0, mode="clip")
    packed = aligned_zeros(blocks, *values.shape[1:], WIDTH)
    packed[:] = padded.transpose(0, *range(2, padded.ndim), 1)
    return packed


def from_lanes(packed: Array, count: int) -> Array:
    """The reverse of `in_lanes`."""
    by_slot = packed.transpose(0, -1, *range(1, packed.ndim - 1))
    return by_slot.reshape(len(packed) * WIDTH, *packed.shape[1:-1])[:count]
