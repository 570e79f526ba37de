"""Vector instructions for the scores of several tags at once.

Each lane is one tag's own sum, and no multiplication is fused with an addition, so the bits are those of a plain loop
on every processor. Offsets count in memory order. The caller leaves room for the lanes past the last tag.
"""

from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rosenblatt.training.ops.simd import Context, Signature

LANES = 4
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)

Combine = Callable[[ir.IRBuilder, ir.Value, ir.Value, ir.Value], ir.Value]


def padded(tags: int) -> int:
    return -(-tags // LANES) * LANES


def _lanewise(combine: Combine) -> Callable[..., None]:
    """The function (target, i, source, j, number) that sets target[i + k] from itself, source[j + k] and the number."""

    def emit(context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]) -> None:
        def load(at: int) -> tuple[ir.Value, ir.Value]:
            """The address of the lanes of an array, and their values."""
            data = context.make_array(signature.args[at])(context, builder, values[at]).data
            element = context.get_data_type(signature.args[at].dtype)
            address = builder.gep(data, [values[at + 1]], source_etype=element)
            address.type = ir.PointerType()  # Numba's own pointer may name its element, and would then take no vector.
            return address, builder.load(address, align=4, typ=ir.VectorType(element, LANES))

        (address, target), (_, source), number = load(0), load(2), _DOUBLES(None)
        for lane in range(LANES):
            number = builder.insert_element(number, values[4], ir.IntType(32)(lane))
        source = source if source.type == _DOUBLES else builder.fpext(source, _DOUBLES)
        builder.store(combine(builder, target, source, number), address, align=8)

    @intrinsic
    def operation(
        _: object, target: types.Array, i: types.Integer, source: types.Array, j: types.Integer, number: types.Float
    ) -> tuple[Signature, Callable[..., None]]:
        return types.void(target, types.int64, source, types.int64, types.float64), emit

    return operation


def _larger(builder: ir.IRBuilder, target: ir.Value, source: ir.Value, number: ir.Value) -> ir.Value:
    total = builder.fadd(number, source)
    return builder.select(builder.fcmp_ordered(">", total, target), total, target)


# target += number * source
add_product = _lanewise(lambda builder, target, source, number: builder.fadd(target, builder.fmul(number, source)))
# target = max(target, number + source)
raise_to_sum = _lanewise(_larger)
