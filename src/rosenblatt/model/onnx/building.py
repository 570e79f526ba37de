"""A linear model as ONNX: from its inputs to x · w, and from there to `score`, `label` and `probabilities`."""

import json
from importlib.metadata import version

import numpy as np
from numpy.typing import DTypeLike

from rosenblatt.errors import InputError
from rosenblatt.model.model import Model
from rosenblatt.model.onnx.columns import table_dots
from rosenblatt.model.onnx.graph import Graph, ModelProto
from rosenblatt.model.onnx.sums import dense_dots, sparse_dots
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import quoted


def build(model: Model, probabilities: bool) -> ModelProto:
    """The ONNX form of a linear model whose columns ONNX can take."""
    schema, encoding, classifier = model.parts
    labels, coef, columns = _labels(classifier.classes), np.asarray(classifier.coef), schema.features
    graph = Graph(outputs=["label", "score", "probabilities"] if probabilities else ["label", "score"])
    if encoding is None:
        rows = _matrix(graph, schema, coef.dtype)
        if classifier.is_dual:  # The dual form scores float32 rows in float64.
            rows, coef = graph.cast(rows, np.float64), coef.astype(np.float64)
        dots = dense_dots(graph, rows, coef)
    elif encoding.plans:
        coef = coef.astype(np.float64, copy=False)
        dots, columns = table_dots(graph, encoding, coef), encoding.needed
    else:
        coef = coef.astype(np.float64, copy=False)
        rows, sizes = _matrix(graph, schema, np.float64), encoding.units()[1]
        dots = sparse_dots(graph, graph.apply("Div", rows, graph.constant(sizes)) if (sizes != 1).any() else rows, coef)
    attributes = classifier.attributes
    scores = _decide(graph, dots, attributes["intercept_"], labels, coef.dtype)
    if probabilities:
        _add_probabilities(graph, scores, attributes["temperature_"], attributes.get("offsets_", np.zeros(len(labels))))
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
    sums = graph.apply("Add", graph.cast(dots, np.float64), graph.constant(intercept, np.float64))
    scores = columns = graph.checked(sums)
    if len(labels) == 2:
        scores = graph.take(scores, 0, axis=1)
        winners = graph.cast(graph.apply("GreaterOrEqual", scores, graph.constant(0.0)), np.int64)
    else:
        winners = graph.apply("ArgMax", scores, axis=1, keepdims=0, select_last_index=0)
    graph.output("label", graph.apply("Gather", graph.constant(labels), winners), labels.dtype, [])
    graph.output("score", graph.cast(scores, dtype), dtype, [] if len(labels) == 2 else [len(labels)])
    return columns


def _add_probabilities(graph: Graph, scores: str, temperature: float, offsets: np.ndarray) -> None:
    """With one plane, the softmax of half the score and of its negative is the sigmoid of the score."""
    if len(offsets) == 2:
        scores = graph.apply("Mul", scores, graph.constant([-0.5, 0.5]))
    tempered = graph.apply("Div", scores, graph.constant(temperature, np.float64))
    logits = graph.apply("Add", tempered, graph.constant(offsets, np.float64))
    graph.output("probabilities", graph.apply("Softmax", logits, axis=1), np.float64, [len(offsets)])
