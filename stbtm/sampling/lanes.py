"""Eight topics at a time: a vector type for numba.

These are plain LLVM vectors, with no instruction of any one processor, so they compile to one register under
AVX2 and two on Arm. Vectors of one type take `+`, `-`, `*` and `/`, integers also `^` and `>>`, and a number beside a
vector stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from stbtm.sampling.layout import LANES

_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_STEPS = (1, 2, 4)  # between the lanes that are paired, in a sum or a maximum of all
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127

# A byte stands for a factor from 2⁻³² to 1: it is five bits of a float's exponent and three of its mantissa.
_BYTE_SHIFT = _MANTISSA_BITS - 3
_LEAST_FACTOR = (_EXPONENT_BIAS << _MANTISSA_BITS) - (255 << _BYTE_SHIFT)
FACTOR_OF_BYTE = ((np.arange(256, dtype=np.int32) << _BYTE_SHIFT) + _LEAST_FACTOR).view(np.float32)


class Lanes(types.Type):
    def __init__(self, name: str, vector: ir.VectorType) -> None:
        self.vector = vector
        super().__init__(name)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


floats, ints = Lanes("float_lanes", _FLOATS), Lanes("int_lanes", _INTS)
flags = Lanes("flag_lanes", ir.VectorType(ir.IntType(1), LANES))


def _constant(value: int) -> ir.Constant:
    return ir.Constant(_INTS, [value] * LANES)


def _shuffle(builder: Any, vector: Any, sources: list[int]) -> Any:
    """Lane `i` of the result is lane `sources[i]` of `vector`, or zero for a source of LANES."""
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), ir.Constant(_INTS, sources))


def _spread(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INT(0)), [0] * LANES)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed(">", left, right), left, right)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A pointer to the eight elements from `array[at]` on, these being the first two arguments."""
    array_type, index_type = signature.args[:2]
    data = context.make_array(array_type)(context, builder, args[0]).data
    element = builder.gep(data, [context.cast(builder, args[1], index_type, types.intp)])
    return builder.bitcast(
        element, ir.VectorType(context.get_data_type(array_type.dtype), LANES).as_pointer()
    )


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    dtype = signature.args[0].dtype
    loaded = builder.load(_address(context, builder, signature, args), align=dtype.bitwidth // 8)
    return builder.zext(loaded, _INTS) if dtype == types.uint8 else loaded


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """Of floats, 32-bit integers or bytes."""
    return (floats if array.dtype == types.float32 else ints)(array, at), _load


@intrinsic
def load_counts(typing: Any, array: Any, at: Any) -> Any:
    """Eight integers, as floats."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(_load(context, builder, signature, args), _FLOATS)

    return floats(array, at), build


@intrinsic
def as_floats(typing: Any, values: Any) -> Any:
    return floats(ints), lambda context, builder, signature, args: builder.sitofp(args[0], _FLOATS)


@intrinsic
def as_factors(typing: Any, values: Any) -> Any:
    """Each byte's `FACTOR_OF_BYTE`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.shl(args[0], _constant(_BYTE_SHIFT))
        return builder.bitcast(builder.add(bits, _constant(_LEAST_FACTOR)), _FLOATS)

    return floats(ints), build


@intrinsic
def store(typing: Any, array: Any, at: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.none(array, at, values), build


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start bringing the line with that element into the cache."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])  # for reading, to be kept, data

    return types.none(array, at), build


@intrinsic
def keep_loop_rolled(typing: Any) -> Any:
    """For loops of few turns, which unrolled cost more to enter. LLVM unrolls none with assembly in it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.none(), build


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """A number in every lane, as a float."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if number == floats:
            return args[0]
        return _spread(builder, context.cast(builder, args[0], number, types.float32))

    return floats(number), build


@intrinsic
def spread_int(typing: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if number == ints:
            return args[0]
        return _spread(builder, context.cast(builder, args[0], number, types.int32))

    return ints(number), build


@intrinsic
def is_negative(typing: Any, values: Any) -> Any:
    """By the sign bit, which for floats is set in -0 too."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.icmp_signed("<", builder.bitcast(args[0], _INTS), _constant(0))

    return flags(values), build


@intrinsic
def is_equal(typing: Any, left: Any, right: Any) -> Any:
    return flags(ints, ints), lambda context, builder, signature, args: builder.icmp_signed("==", *args)


@intrinsic
def as_ints(typing: Any, chosen: Any) -> Any:
    return ints(flags), lambda context, builder, signature, args: builder.zext(args[0], _INTS)


@intrinsic
def as_bits(typing: Any, chosen: Any) -> Any:
    """A number with a bit for each lane, and how many of those are set."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))
        return context.make_tuple(builder, signature.return_type, [bits, builder.ctpop(bits)])

    return types.UniTuple(types.uint64, 2)(flags), build


@intrinsic
def take(typing: Any, values: Any, lanes: Any) -> Any:
    """Lane `i` of the result is lane `lanes[i]` of the values."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        taken = ir.Constant(values.vector, ir.Undefined)
        for lane in map(_INT, range(LANES)):
            value = builder.extract_element(args[0], builder.extract_element(args[1], lane))
            taken = builder.insert_element(taken, value, lane)
        return taken

    return values(values, ints), build


@intrinsic
def pick(typing: Any, chosen: Any, if_chosen: Any, otherwise: Any) -> Any:
    return floats(flags, floats, floats), lambda context, builder, signature, args: builder.select(*args)


@intrinsic
def split_exponent(typing: Any, values: Any) -> Any:
    """Positive floats as mantissas in [1, 2) and powers of two, the latter all too high by one constant."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], _INTS)
        fraction = builder.and_(bits, _constant(2**_MANTISSA_BITS - 1))
        mantissa = builder.bitcast(
            builder.or_(fraction, _constant(_EXPONENT_BIAS << _MANTISSA_BITS)), _FLOATS
        )
        exponent = builder.lshr(bits, _constant(_MANTISSA_BITS))
        return context.make_tuple(builder, signature.return_type, [mantissa, exponent])

    return types.Tuple([floats, ints])(floats), build


@intrinsic
def power_of_two(typing: Any, exponents: Any) -> Any:
    """For exponents up to 0. Those too low for a float give 0."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        field = _larger(builder, builder.add(args[0], _constant(_EXPONENT_BIAS)), _constant(0))
        return builder.bitcast(builder.shl(field, _constant(_MANTISSA_BITS)), _FLOATS)

    return floats(ints), build


@intrinsic
def maximum(typing: Any, left: Any, right: Any) -> Any:
    return ints(ints, ints), lambda context, builder, signature, args: _larger(builder, *args)


@intrinsic
def spread_maximum(typing: Any, values: Any) -> Any:
    """The largest of the integers, in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        for step in _STEPS:
            vector = _larger(
                builder, vector, _shuffle(builder, vector, [lane ^ step for lane in range(LANES)])
            )
        return vector

    return ints(ints), build


@intrinsic
def sums_before(typing: Any, values: Any) -> Any:
    """For each lane the sum of the lanes before it; and the sum of all, in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, before = args[0], None
        for step in _STEPS:
            partner = _shuffle(builder, total, [lane ^ step for lane in range(LANES)])
            earlier = _shuffle(builder, partner, [lane if lane & step else LANES for lane in range(LANES)])
            before = earlier if before is None else builder.fadd(before, earlier)
            total = builder.fadd(total, partner)
        return context.make_tuple(builder, signature.return_type, [before, total])

    return types.UniTuple(floats, 2)(floats), build


@intrinsic
def add_up(typing: Any, values: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, name = ir.FunctionType(_INT, [_INTS]), f"llvm.vector.reduce.add.v{LANES}i32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return types.uint32(ints), build


def _define_operator(symbols: list[Callable], float_instruction: str, int_instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if left == ints:
                return getattr(builder, int_instruction)(*args)
            return getattr(builder, float_instruction)(*args, flags=("contract",))

        return left(left, right), build

    def choose(left: Any, right: Any) -> Any:
        if ints in (left, right):
            return lambda left, right: apply(spread_int(left), spread_int(right))
        if floats in (left, right):
            return lambda left, right: apply(spread(left), spread(right))
        return None

    for symbol in symbols:
        overload(symbol, strict=False)(choose)


_define_operator([operator.add, operator.iadd], "fadd", "add")
_define_operator([operator.sub, operator.isub], "fsub", "sub")
_define_operator([operator.mul, operator.imul], "fmul", "mul")
_define_operator([operator.truediv, operator.itruediv], "fdiv", "sdiv")
_define_operator([operator.xor], "", "xor")
_define_operator([operator.rshift], "", "lshr")
