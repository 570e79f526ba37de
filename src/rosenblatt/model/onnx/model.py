"""A linear model as ONNX: from its inputs to x · w, and from there to `score`, `label` and `probabilities`."""

import json
from importlib.metadata import version

import numpy as np
from numpy.typing import DTypeLike
from sklearn.base import BaseEstimator

from rosenblatt.errors import InputError
from rosenblatt.estimators import fitted
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.model.onnx.columns import table_dots
from rosenblatt.model.onnx.graph import Graph, ModelProto, check_size
from rosenblatt.model.onnx.sums import dense_dots, sparse_dots
from rosenblatt.model.pipelines import parts, schema_of
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted


def build(model: BaseEstimator, probabilities: bool) -> ModelProto:
    """The ONNX form of a model that is fitted and linear, and has no free text."""
    encoder, estimator = parts(model)
    labels, schema = _labels(np.asarray(estimator.classes_)), schema_of(model)
    coef, intercept = _planes(estimator)
    graph, columns = Graph(outputs=["label", "score", *["probabilities"] * probabilities]), schema.features
    if encoder is None:
        rows = _matrix(graph, schema, coef.dtype)
        if not isinstance(estimator, Perceptron):  # The dual form scores float32 rows in float64.
            rows, coef = graph.cast(rows, np.float64), coef.astype(np.float64)
        dots = dense_dots(graph, rows, coef)
    elif encoder.plans_:
        coef = coef.astype(np.float64, copy=False)
        plans = [plan for plan in encoder.plans_ if plan.width]
        dots, columns = table_dots(graph, plans, coef), [plan.column for plan in plans]
    else:
        coef = coef.astype(np.float64, copy=False)
        rows, sizes = _matrix(graph, schema, np.float64), encoder.units()[1]
        dots = sparse_dots(graph, graph.apply("Div", rows, graph.constant(sizes)) if (sizes != 1).any() else rows, coef)
    scores = _decide(graph, dots, intercept, labels, coef.dtype)
    if probabilities:
        _add_probabilities(graph, scores, estimator.temperature_, len(labels))
    properties = {"classes": json.dumps(labels.tolist())} | ({"columns": json.dumps(columns)} if columns else {})
    return graph.model(version("rosenblatt"), properties)


def _labels(classes: np.ndarray) -> np.ndarray:
    """The classes in the model's own order, as numbers or booleans of their own type, or as objects that are text."""
    labels = classes.tolist()
    if all(isinstance(label, str) for label in labels):
        return np.array(labels, dtype=object)
    numbers = np.array(labels) if classes.dtype == object else classes
    if numbers.dtype.kind not in "biuf" or numbers.itemsize > 8 or numbers.tolist() != labels:
        raise InputError(
            f"Labels of the type {type(labels[0]).__name__}, such as {quoted(labels[-1:])}, cannot be exported to "
            "ONNX. Train on labels that are text, booleans or numbers of up to 64 bits."
        )
    return numbers.astype(numbers.dtype.newbyteorder("="))


def _planes(estimator: BaseEstimator) -> tuple[np.ndarray, np.ndarray]:
    """Dense weights and intercepts. The size is checked first, since sparse weights may be too many to spread out."""
    coef = estimator.coef_
    check_size(int(np.prod(np.shape(coef))) * (4 if getattr(coef, "dtype", None) == np.float32 else 8))
    return fitted.planes_of(estimator)


def _matrix(graph: Graph, schema: Schema, dtype: DTypeLike) -> str:
    """Add the one input of a model that takes all its features as numbers."""
    if schema.first_index is not None:
        meaning = f"dense rows, for the LIBSVM indices {schema.first_index} to {schema.first_index + schema.width - 1}"
    else:
        meaning = f"the columns {quoted(schema.features)}" if schema.features else "the features, in training's order"
    (name,) = graph.input_names(["X"])
    graph.input(name, dtype, schema.width, meaning)
    return name


def _decide(graph: Graph, dots: str, intercept: np.ndarray, labels: np.ndarray, dtype: DTypeLike) -> str:
    """Add `label` and `score`, and return a column of scores for each plane.

    As in `training.scoring`, the intercept is added last, and the label chosen, in float64.
    """
    scores = columns = graph.apply("Add", graph.cast(dots, np.float64), graph.constant(intercept, np.float64))
    if len(labels) == 2:
        scores = graph.take(scores, 0, axis=1)
        winners = graph.cast(graph.apply("GreaterOrEqual", scores, graph.constant(0.0)), np.int64)
    else:
        winners = graph.apply("ArgMax", scores, axis=1, keepdims=0, select_last_index=0)
    graph.output("label", graph.apply("Gather", graph.constant(labels), winners), labels.dtype, [])
    graph.output("score", graph.cast(scores, dtype), dtype, [] if len(labels) == 2 else [len(labels)])
    return columns


def _add_probabilities(graph: Graph, scores: str, temperature: float, classes: int) -> None:
    """With one plane, the softmax of half the score and of its negative is the sigmoid of the score."""
    if classes == 2:
        scores = graph.apply("Mul", scores, graph.constant([-0.5, 0.5]))
    tempered = graph.apply("Div", scores, graph.constant(temperature, np.float64))
    graph.output("probabilities", graph.apply("Softmax", tempered, axis=1), np.float64, [classes])
