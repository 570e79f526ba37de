"""`to_onnx`, and what it refuses. This module can be imported without the extra `onnx`."""

from importlib import import_module
from typing import TYPE_CHECKING

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import InputError, argument
from rosenblatt.estimators import fitted
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.model.pipelines import check_widths, parts
from rosenblatt.wording import quoted

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(model: BaseEstimator, *, probabilities: bool = False) -> "ModelProto":
    """An ONNX model whose outputs `label` and `score` are those of `predict` and `decision_function`.

    `model` is a fitted `Perceptron`, a linear `DualPerceptron`, or a `Pipeline` of a `TableEncoder` and one. A pipeline
    that was fitted on a table has an input for each column that it uses; any other model has one input, `X`. Kernels,
    votes, free text and models of over 2 GiB raise `InputError`.

    With `probabilities`, a third output of that name is the model's `predict_proba`.

    >>> from rosenblatt import Perceptron
    >>> model = Perceptron().fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> graph = to_onnx(model).graph
    >>> [value.name for value in graph.input], [value.name for value in graph.output]
    (['X'], ['label', 'score'])
    """
    encoder, estimator = parts(model)
    _check_estimator(estimator)
    if probabilities and not hasattr(estimator, "temperature_"):
        raise InputError(
            f"The model has no probabilities to export. Train it again with {argument('probability', True)}, or export "
            f"it without {argument('probabilities')}."
        )
    if encoder is not None:
        _check_encoder(encoder, estimator)
    try:
        import_module("onnx")
    except ImportError as error:
        raise InputError(
            f'Exporting to ONNX needs the extra onnx ({error}). In your clone of Rosenblatt, run: pip install ".[onnx]"'
        ) from None
    from rosenblatt.model.onnx.model import build

    try:
        return build(model, probabilities)
    except UnicodeEncodeError as error:
        raise InputError(
            f"ONNX holds text as UTF-8, and {quoted([error.object.strip()])} is not valid Unicode. Read the data in "
            "its right encoding, and train again."
        ) from None


def _check_estimator(estimator: BaseEstimator) -> None:
    if not isinstance(estimator, Perceptron | DualPerceptron):
        raise InputError(
            f"The type {type(estimator).__name__} cannot be exported to ONNX. Pass a Perceptron, a DualPerceptron, or "
            "a pipeline of a TableEncoder and one, such as `load` returns."
        )
    check_is_fitted(estimator)
    if isinstance(estimator, Perceptron):
        return
    if (kernel := fitted.kernel_of(estimator).kind) != "linear":
        raise InputError(
            f"A model with {'a callable' if callable(kernel) else f'the {kernel}'} kernel cannot be exported to ONNX: "
            "only linear models can. Train without a kernel, or predict with Rosenblatt itself."
        )
    if not hasattr(estimator, "coef_"):
        raise InputError(
            "A model that keeps the vote cannot be exported to ONNX: it has no single plane. Train with "
            f"{argument('keep', 'average')}, which predicts much alike."
        )


def _check_encoder(encoder: TableEncoder, estimator: BaseEstimator) -> None:
    if texts := [plan.column for plan in encoder.plans_ if plan.kind == "text"]:
        raise InputError(
            f"The free text in {'the column' if len(texts) == 1 else 'the columns'} {quoted(texts)} cannot be exported "
            f"to ONNX. Train again, and leave it out with {argument('ignore')}, or name it in {argument('categories')}."
        )
    check_widths(encoder, estimator)
