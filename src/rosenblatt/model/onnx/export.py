"""`to_onnx`, and what it refuses. This module can be imported without the extra `onnx`."""

import math
from importlib import import_module
from typing import TYPE_CHECKING

from rosenblatt.encoding.date import DatePlan
from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import InputError, argument
from rosenblatt.model.model import AnyModel, Model
from rosenblatt.model.own_order import in_own_order
from rosenblatt.model.records import without_probabilities
from rosenblatt.wording import quoted

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(model: AnyModel, *, probabilities: bool = False) -> "ModelProto":
    """An ONNX model whose outputs `label` and `score` are those of `predict` and `decision_function`.

    A model that was fitted on a table has an input for each column that it uses; any other model has one input, `X`.
    Kernels, votes, free text, dates and models of over 2 GiB raise `InputError`.

    With `probabilities`, a third output of that name is the model's `predict_proba`.

    >>> from rosenblatt import Perceptron
    >>> model = Perceptron().fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> graph = to_onnx(model).graph
    >>> [value.name for value in graph.input], [value.name for value in graph.output]
    (['X'], ['label', 'score'])
    """
    try:
        import_module("onnx")
    except ImportError as error:
        raise InputError(
            f'Exporting to ONNX needs the extra onnx ({error}). In your clone of Rosenblatt, run: pip install ".[onnx]"'
        ) from None
    from rosenblatt.model.onnx.building import build
    from rosenblatt.model.onnx.graph import check_size

    if hasattr(coef := getattr(model, "coef_", None), "toarray"):  # Sparse weights may be too many to spread out.
        check_size(math.prod(coef.shape) * coef.dtype.itemsize)  # type: ignore[union-attr]
    model = in_own_order(model)
    _check_classifier(model)
    if probabilities and not model.has_probabilities:
        raise without_probabilities(argument("probabilities"))
    if model.encoding is not None:
        _check_columns(model.encoding)
    try:
        return build(model, probabilities)
    except UnicodeEncodeError as error:
        raise InputError(
            f"ONNX holds text as UTF-8, and {quoted([error.object.strip()])} is not valid Unicode. Read the data in "
            "its right encoding, and train again."
        ) from None


def _check_classifier(model: Model) -> None:
    kernel = model.classifier.attributes["_kernel"].kind if model.classifier.is_dual else "linear"
    if kernel != "linear":
        raise InputError(
            f"A model with {'a callable' if callable(kernel) else f'the {kernel}'} kernel cannot be exported to ONNX: "
            "only linear models can. Train without a kernel, or predict with Rosenblatt itself."
        )
    if not model.is_linear:
        raise InputError(
            "A model that keeps the vote cannot be exported to ONNX: it has no single plane. Train with "
            f"{argument('keep', 'average')}, which predicts much alike."
        )
    if len(model.classes) < 2 or not model.classifier.attributes["n_features_in_"]:
        raise InputError("The model has seen too little to be exported to ONNX. Let it learn from more rows first.")


def _check_columns(encoding: Encoding) -> None:
    needed = set(encoding.needed)
    used = [plan for plan in encoding.column_plans if plan.column in needed]
    texts = [plan.column for plan in used if plan.kind == "text"]
    dates = [plan.column for plan in used if isinstance(plan, DatePlan)]
    found = [
        f"{what} in {'the column' if len(names) == 1 else 'the columns'} {quoted(names)}"
        for what, names in (("free text", texts), ("dates", dates))
        if names
    ]
    if found:
        other_way = f", or name the text in {argument('categories')}" if texts else ""
        raise InputError(
            f"The {' and the '.join(found)} cannot be exported to ONNX. Train again with "
            f"{argument('ignore', ','.join(texts + dates))}{other_way}."
        )
