"""Arithmetic on many 16-bit numbers at once, for compiled code.

Numba widens small integers to 64 bits, and its loops over them ran several times slower than these.
They are LLVM's portable vector operations, which it maps to whatever the processor has.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from paribus.explain_core.neighbours.sketch import TILE

_VECTOR = ir.VectorType(ir.IntType(16), TILE)


class _Lanes(numba.types.Type):  # type: ignore[misc]
    """One unsigned 16-bit number for each row of a tile."""


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _Lanes("lanes")


def _operation(signature: Any) -> Callable[[Any], Any]:
    """Turns a function that emits instructions into one that compiled code can call."""

    def define(emit: Any) -> Any:
        def typed(context: Any, *arguments: Any) -> Any:
            def generate(context: Any, builder: Any, _: Any, packed: Any) -> Any:
                return emit(builder, *cgutils.unpack_tuple(builder, packed[0]))

            return signature.return_type(numba.types.StarArgTuple.from_types(signature.args)), generate

        return intrinsic(typed)

    return define


def _llvm(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


@_operation(_LANES(numba.int64))
def lanes_at(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, _VECTOR.as_pointer()), align=2)


@_operation(numba.float64(numba.int64))
def float_at(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, ir.DoubleType().as_pointer()), align=1)


@_operation(_LANES(numba.uint16))
def repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), TILE)(None))


@_operation(_LANES(_LANES, _LANES))
def apart(builder: Any, a: Any, b: Any) -> Any:
    """|a − b|, of numbers below 2¹⁵."""
    return _llvm(builder, f"abs.v{TILE}i16", builder.sub(a, b), ir.IntType(1)(0))


@_operation(_LANES(_LANES, _LANES))
def times(builder: Any, a: Any, b: Any) -> Any:
    """a × b / 2¹⁶, rounded down."""
    wide = ir.VectorType(ir.IntType(32), TILE)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.lshr(product, wide([16] * TILE)), _VECTOR)


@_operation(_LANES(_LANES, _LANES))
def less(builder: Any, a: Any, b: Any) -> Any:
    """a − b, but at least 0."""
    return _llvm(builder, f"usub.sat.v{TILE}i16", a, b)


@_operation(_LANES(_LANES, _LANES, _LANES, _LANES))
def if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_unsigned("==", a, b), then, otherwise)


@_operation(numba.uint64(_LANES, numba.int64))
def above_zero(builder: Any, lanes: Any, word: Any) -> Any:
    """A bit for each of the 64 lanes from 64 × word on."""
    bits = builder.icmp_unsigned("!=", lanes, _VECTOR(None))
    return builder.extract_element(builder.bitcast(bits, ir.VectorType(ir.IntType(64), TILE // 64)), word)


@_operation(numba.int64(numba.uint64))
def lowest_bit(builder: Any, bits: Any) -> Any:
    return _llvm(builder, "cttz.i64", bits, ir.IntType(1)(0))


@_operation(_LANES(_LANES, _LANES))
def plus(builder: Any, a: Any, b: Any) -> Any:
    """a + b, but at most 2¹⁶ − 1."""
    return _llvm(builder, f"uadd.sat.v{TILE}i16", a, b)
