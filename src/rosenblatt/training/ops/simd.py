"""Vector instructions for the operations on dense rows, with the order of every sum written out.

A dense row of fewer than 16 values, and any sparse row, is summed from left to right. A longer dense row is summed in
16 lanes, which are then folded in halves. No multiplication is fused with an addition. So the bits of a score do not
depend on the processor, or on how many planes are scored at once.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rosenblatt.training.state import CACHE_LINE

LANES = 16
_INT = ir.IntType(64)
_LANE = ir.IntType(32)
_POINTER = ir.PointerType()
Context: TypeAlias = Any  # These two are classes that Numba keeps private.
Signature: TypeAlias = Any
Intrinsic = tuple[Signature, Callable[..., ir.Value | None]]  # its types, and what writes its instructions


class _Emitter:
    """Writes the instructions of one intrinsic. Its `arguments` have arrays unpacked, and integers widened."""

    def __init__(
        self, context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> None:
        self.builder = builder
        self.arguments = []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, types.Array):
                array = context.make_array(kind)(context, builder, value)
                shape = [builder.extract_value(array.shape, axis) for axis in range(kind.ndim)]
                value = _Array(array.data, shape, kind, context)
            elif isinstance(kind, types.Integer):
                value = context.cast(builder, value, kind, types.int64)
            self.arguments.append(value)

    def row(self, array: "_Array", index: ir.Value) -> "_Array":
        return array.at(self.address(array, self.builder.mul(index, array.shape[1])))

    def address(self, array: "_Array", offset: ir.Value) -> ir.Value:
        address = self.builder.gep(array.data, [offset], source_etype=array.element)
        address.type = _POINTER  # Numba's own pointer may name its element, and would then take no vector.
        return address

    def variable(self, first: ir.Value) -> ir.Value:
        """Room for a value, which LLVM turns into a register."""
        with self.builder.goto_entry_block():
            room = self.builder.alloca(first.type)
        self.builder.store(first, room)
        return room

    def call(self, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
        module, kind = self.builder.module, ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(module.globals.get(name) or ir.Function(module, kind, name), values)

    def load(self, array: "_Array", offset: ir.Value, lanes: int, element: ir.Type | None = None) -> ir.Value:
        stored = _lanes_of(array.element, lanes)
        value = self.builder.load(self.address(array, offset), align=array.itemsize, typ=stored)
        return self.convert(value, _lanes_of(element or array.element, lanes))

    def store(self, value: ir.Value, array: "_Array", offset: ir.Value) -> None:
        self.builder.store(value, self.address(array, offset), align=array.itemsize)

    def convert(self, value: ir.Value, kind: ir.Type) -> ir.Value:
        if value.type == kind:
            return value
        widens = getattr(kind, "element", kind) == ir.DoubleType()
        return self.builder.fpext(value, kind) if widens else self.builder.fptrunc(value, kind)

    def spread(self, value: ir.Value) -> ir.Value:
        vector = self.builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _LANE(0))
        return self.pick(vector, [0] * LANES)

    def pick(self, vector: ir.Value, lanes: Sequence[int]) -> ir.Value:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(lanes)))

    def lanes_from(self, first: ir.Value) -> ir.Value:
        numbers = ir.VectorType(_LANE, LANES)(list(range(LANES)))
        return self.builder.icmp_signed(">=", numbers, self.spread(self.builder.trunc(first, _LANE)))

    def fold(self, vector: ir.Value) -> ir.Value:
        while (half := vector.type.count // 2) > 0:
            vector = self.builder.fadd(self.pick(vector, range(half)), self.pick(vector, range(half, 2 * half)))
        return self.builder.extract_element(vector, _LANE(0))

    def loop(self, start: ir.Value, stop: ir.Value, step: int, body: Callable[[ir.Value], None]) -> None:
        """Emit `for index in range(start, stop, step): body(index)`, which LLVM must leave as it is."""
        builder, entry = self.builder, self.builder.block
        inside, after = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(builder.icmp_signed("<", start, stop), inside, after)
        builder.position_at_end(inside)
        index = builder.phi(_INT)
        body(index)
        following = builder.add(index, _INT(step))
        index.add_incoming(start, entry)
        index.add_incoming(following, builder.block)
        branch = builder.cbranch(builder.icmp_signed("<", following, stop), inside, after)
        # Unrolling gains nothing here, and would double the time of the first compilation.
        hints = [builder.module.add_metadata([name]) for name in ("llvm.loop.unroll.disable",)]
        hints.append(builder.module.add_metadata(["llvm.loop.isvectorized", _LANE(1)]))
        node = ir.values.MDValue(builder.module, [], name=str(len(builder.module.metadata)))
        node.operands = (node, *hints)
        branch.set_metadata("llvm.loop", node)
        builder.position_at_end(after)

    def accumulate(self, total: ir.Value, value: ir.Value) -> None:
        self.builder.store(self.builder.fadd(self.builder.load(total, typ=value.type), value), total)

    def prefetch(self, array: "_Array", offset: ir.Value) -> None:
        hints = _LANE(0), _LANE(2), _LANE(1)  # To read, into the second level.
        self.call("llvm.prefetch.p0", ir.VoidType(), self.address(array, offset), *hints)


class _Array:
    def __init__(self, data: ir.Value, shape: ir.Value, kind: types.Array, context: Context) -> None:
        self.data, self.shape, self._kind, self._context = data, shape, kind, context
        self.element = context.get_data_type(kind.dtype)
        self.itemsize = kind.dtype.bitwidth // 8

    def at(self, data: ir.Value) -> "_Array":
        return _Array(data, self.shape, self._kind, self._context)


def _lanes_of(element: ir.Type, lanes: int) -> ir.Type:
    return element if lanes == 1 else ir.VectorType(element, lanes)


def dense_dots(count: int) -> Callable[..., tuple[float, ...]]:
    """Make `dots(X, i, W, k, ahead)`: X[i] · W[k], ..., X[i] · W[k + count - 1], prefetching X[ahead] meanwhile."""

    def emit(context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]) -> ir.Value:
        out = _Emitter(context, builder, signature, values)
        X, i, W, k, ahead = out.arguments
        width, x, coming = X.shape[1], out.row(X, i), out.row(X, ahead)
        planes = [out.row(W, builder.add(k, _INT(offset))) for offset in range(count)]
        results = [out.variable(W.element(0)) for _ in planes]
        zero = ir.VectorType(W.element, LANES)([0.0] * LANES)

        def multiply(totals: list[ir.Value], j: ir.Value, lanes: int, fresh: ir.Value | None = None) -> None:
            with builder.if_then(builder.icmp_signed("!=", ahead, i)):
                for line in range(0, lanes, CACHE_LINE // X.itemsize):
                    out.prefetch(coming, builder.add(j, _INT(line)))
            value = out.load(x, j, lanes, W.element)
            for w, total in zip(planes, totals, strict=True):
                product = builder.fmul(value, out.load(w, j, lanes))
                out.accumulate(total, product if fresh is None else builder.select(fresh, product, zero))

        with builder.if_else(builder.icmp_signed("<", width, _INT(LANES))) as (narrow, wide):
            with narrow:
                out.loop(_INT(0), width, 1, lambda j: multiply(results, j, 1))
            with wide:
                totals = [out.variable(zero) for _ in planes]
                last = builder.sub(width, _INT(LANES))
                out.loop(_INT(0), last, LANES, lambda j: multiply(totals, j, LANES))
                # The last load ends with the row, and the lanes that it reads a second time count as zero.
                repeated = builder.and_(builder.neg(width), _INT(LANES - 1))
                multiply(totals, last, LANES, out.lanes_from(repeated))
                out.prefetch(coming, builder.sub(width, _INT(1)))
                for total, result in zip(totals, results, strict=True):
                    builder.store(out.fold(builder.load(total, typ=zero.type)), result)
        products = [builder.load(result, typ=W.element) for result in results]
        return context.make_tuple(builder, signature.return_type, products)

    @intrinsic
    def dots(
        _: object, X: types.Array, i: types.Number, W: types.Array, k: types.Number, ahead: types.Number
    ) -> Intrinsic:
        assert X.layout == W.layout == "C"
        return types.UniTuple(W.dtype, count)(X, i, W, k, ahead), emit

    return dots


@intrinsic
def dense_add(
    _: object, X: types.Array, i: types.Number, W: types.Array, k: types.Number, step: types.Number
) -> Intrinsic:
    """W[k] += step * X[i], in the precision of W."""

    def emit(context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]) -> None:
        out = _Emitter(context, builder, signature, values)
        X, i, W, k, step = out.arguments
        width, x, w, step = X.shape[1], out.row(X, i), out.row(W, k), out.convert(step, W.element)

        def moved(j: ir.Value, lanes: int) -> ir.Value:
            change = builder.fmul(step if lanes == 1 else out.spread(step), out.load(x, j, lanes, W.element))
            return builder.fadd(out.load(w, j, lanes), change)

        with builder.if_else(builder.icmp_signed("<", width, _INT(LANES))) as (narrow, wide):
            with narrow:
                out.loop(_INT(0), width, 1, lambda j: out.store(moved(j, 1), w, j))
            with wide:
                # The last lanes overlap those before them, so they are computed from the old weights first.
                last = builder.sub(width, _INT(LANES))
                tail = moved(last, LANES)
                out.loop(_INT(0), last, LANES, lambda j: out.store(moved(j, LANES), w, j))
                out.store(tail, w, last)

    assert X.layout == W.layout == "C"
    return types.void(X, i, W, k, types.float64), emit


@intrinsic
def prefetch(_: object, array: types.Array, start: types.Number, stop: types.Number) -> Intrinsic:
    """Ask for the elements from start up to stop, counted in memory order, to be brought into the cache."""

    def emit(context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]) -> None:
        out = _Emitter(context, builder, signature, values)
        array, start, stop = out.arguments
        last = builder.sub(stop, _INT(1))
        out.loop(start, last, CACHE_LINE // array.itemsize, lambda offset: out.prefetch(array, offset))
        out.prefetch(array, last)

    return types.void(array, start, stop), emit
