"""An ONNX graph, built a node at a time. Only this module imports the `onnx` package."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from rosenblatt.errors import InputError

# The versions of ONNX 1.8. Left to itself the package writes its newest, which runtimes are slow to accept.
IR_VERSION, OPSET, ML_OPSET = 7, 13, 2
ML_DOMAIN = "ai.onnx.ml"
MAX_BYTES = 2**31 - 1  # of a protobuf message
NOT_FINITE = "an input or a score is not a finite number"
_FRAMING = 16  # The tag and the length in front of a part take fewer bytes than this.


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The model is too large for ONNX: it takes at least {size / 2**30:.1f} GiB, and protobuf's limit is "
            "2 GiB. Train with fewer features or classes, or predict with Rosenblatt itself."
        )


class Graph:
    """Values are known by their names. Inputs and outputs have a first axis of any length, for the rows."""

    def __init__(self, outputs: Sequence[str]) -> None:
        self._taken, self._numbers = set(outputs), count()
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._must_be_finite: list[str] = []

    def input_names(self, wanted: Sequence[str]) -> list[str]:
        """Reserve these names, before any node is added. One that is empty or an output's gets underscores after it."""
        free = set(wanted) - self._taken - {""}
        self._taken |= free
        return [name if name in free else self._unused(f"{name}_") for name in wanted]

    def input(self, name: str, dtype: DTypeLike, width: int, description: str) -> None:
        self._inputs.append(helper.make_tensor_value_info(name, _element(dtype), ["rows", width], description))

    def output(self, name: str, value: str, dtype: DTypeLike, row_shape: Sequence[int]) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, _element(dtype), ["rows", *row_shape]))

    def constant(self, value: ArrayLike, dtype: DTypeLike | None = None) -> str:
        array, name = np.asarray(value, dtype), self._new_name("constant")
        check_size(array.nbytes)
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def apply(self, operator: str, *values: str, **attributes: Any) -> str:
        result = self._new_name(operator)
        self._nodes.append(helper.make_node(operator, values, [result], **attributes))
        return result

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.apply("Cast", value, to=_element(dtype))

    def take(self, value: str, positions: ArrayLike, axis: int) -> str:
        """As `numpy.take`."""
        return self.apply("Gather", value, self.constant(positions, np.int64), axis=axis)

    def halves(self, value: str, axis: int) -> list[str]:
        names = [self._new_name("half"), self._new_name("half")]
        self._nodes.append(helper.make_node("Split", [value], names, axis=axis))
        return names

    def look_up(self, texts: str, table: dict[str, int], default: int) -> str:
        keys, values = list(table), list(table.values())
        return self.apply(
            "LabelEncoder", texts, domain=ML_DOMAIN, keys_strings=keys, values_int64s=values, default_int64=default
        )

    def require_finite(self, value: str) -> None:
        """Have `checked` look at this matrix too."""
        self._must_be_finite.append(value)

    def checked(self, scores: str) -> str:
        """The same scores. The run fails if one of them, or a value given to `require_finite`, is not finite.

        ONNX has no assertion, but an index out of bounds is an error, which runtimes report with the node's name.
        """
        values = self.apply("Concat", *self._must_be_finite, scores, axis=1)
        faults = self.cast(self.apply("IsNaN", self.apply("Sub", values, values)), np.int32)
        index = self.apply("ReduceMax", faults, axes=[1], keepdims=1)
        zeros = self.apply("Gather", self.constant([0.0]), index, name=NOT_FINITE)
        return self.apply("Add", scores, zeros)

    def model(self, version: str, properties: dict[str, str]) -> ModelProto:
        opsets = [helper.make_opsetid("", OPSET)]
        if any(node.domain == ML_DOMAIN for node in self._nodes):
            opsets.append(helper.make_opsetid(ML_DOMAIN, ML_OPSET))
        model = ModelProto(
            ir_version=IR_VERSION, opset_import=opsets, producer_name="rosenblatt", producer_version=version
        )
        model.graph.name = "perceptron"
        helper.set_model_props(model, properties)
        # The parts are measured one by one, since protobuf cannot even measure a message that is past its limit.
        parts: list[Any] = [model, *self._inputs, *self._outputs, *self._nodes, *self._constants]
        check_size(sum(part.ByteSize() + _FRAMING for part in parts))
        model.graph.input.extend(self._inputs)
        model.graph.output.extend(self._outputs)
        model.graph.node.extend(self._nodes)
        model.graph.initializer.extend(self._constants)
        return model

    def _new_name(self, stem: str) -> str:
        return self._unused(f"{stem}_{next(self._numbers)}")

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def describe_inputs(model: ModelProto) -> list[tuple[str, str, str, str]]:
    """The name, type, shape and meaning of each input."""
    lines = []
    for value in model.graph.input:
        tensor = value.type.tensor_type
        kind = TensorProto.DataType.Name(tensor.elem_type).lower()
        lines.append((value.name, kind, f"[rows, {tensor.shape.dim[1].dim_value}]", value.doc_string))
    return lines


def _element(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
