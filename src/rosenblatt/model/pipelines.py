"""The parts of a model as scikit-learn's pipeline or estimator, and back."""

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from rosenblatt.encoding.encoder import TableEncoder, encoder_of
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import classifier_of, estimator_of, planes_of
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.file.upgrade import pickled_schema
from rosenblatt.model.mirroring import mirrored
from rosenblatt.model.parts import Parts, implied_schema, is_described_by, learnt_schema
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted


def parts_of(model: Pipeline | BasePerceptron) -> Parts:
    """With the classes in the estimator's own order."""
    encoder, estimator = _steps(model)
    if not isinstance(estimator, BasePerceptron):
        raise InputError(
            "`model` must be a Model, a model file, a Perceptron or DualPerceptron, or a pipeline of a TableEncoder "
            f"and one, not {type(estimator).__name__}."
        )
    classifier, encoding = _classifier(estimator), encoder.encoding_ if encoder else None
    if encoding and encoding.n_features != estimator.n_features_in_:
        raise InputError(
            f"The encoder makes {counted(encoding.n_features, 'feature')}, but the perceptron takes "
            f"{estimator.n_features_in_:,}. Fit the pipeline as a whole."
        )
    schema = _stored_schema(model)
    # A pipeline that was fitted again in Python still has the schema of its first file.
    if schema is None or not is_described_by(schema, encoding, classifier):
        schema = implied_schema(encoding, classifier)
    return Parts(schema, encoding, classifier)


def estimator_from(parts: Parts) -> Pipeline | BasePerceptron:
    """The estimator, behind its encoder if it has one."""
    estimator = estimator_of(parts.classifier)
    if hasattr(estimator, "_sparsified"):
        del estimator._sparsified
        estimator.sparsify()
    if parts.encoding is None:
        return estimator
    encoder = encoder_of(parts.encoding)
    if hasattr(estimator, "feature_names_in_"):  # It was trained on frames, and asks for them.
        encoder.set_output(transform="pandas")
    pipeline = Pipeline([("encoder", encoder), ("perceptron", estimator)])
    if schema := learnt_schema(parts):
        pipeline.schema_ = schema.to_json()  # As plain data, so that a pickle names no private class.
        if known := schema.known_units():
            encoder.known_units_ = known
    return pipeline


def in_sorted_order(parts: Parts) -> Parts:
    classes = parts.classifier.classes
    is_sorted = len(classes) != 2 or classes[0] < classes[1]
    return parts if is_sorted else parts._replace(classifier=mirrored(parts.classifier))


def with_positive_second(parts: Parts) -> Parts:
    """The way back from `in_sorted_order`."""
    is_second = parts.schema.positive is None or parts.classifier.classes.tolist() == parts.schema.classes
    return parts if is_second else parts._replace(classifier=mirrored(parts.classifier))


def check_storable(model: Pipeline | BasePerceptron) -> None:
    """A file holds no code, so neither a subclass nor a callable kernel would come back."""
    estimator = _steps(model)[1]
    if type(estimator) not in (Perceptron, DualPerceptron):
        raise InputError(
            "save(model, path) takes a Model, a Perceptron, a DualPerceptron, or a Pipeline of a TableEncoder and "
            f"one, but got the type {type(estimator).__module__}.{type(estimator).__name__}."
        )
    fitted_kernel = getattr(estimator, "_kernel", None)
    if fitted_kernel and (callable(estimator.kernel) or callable(fitted_kernel.kind)):
        raise InputError("A callable kernel is code, which a model file never holds. Use kernel='precomputed'.")


def _steps(model: Pipeline | BasePerceptron) -> tuple[TableEncoder | None, BasePerceptron]:
    if not isinstance(model, Pipeline):
        return None, model
    if len(model) != 2 or not isinstance(model[0], TableEncoder):
        raise InputError("The pipeline must have two steps: a TableEncoder, then a Perceptron or DualPerceptron.")
    return model[0], model[1]


def _classifier(estimator: BasePerceptron) -> Classifier:
    """A user may have assigned the weights, or made them sparse. Here they become checked arrays."""
    check_is_fitted(estimator)
    if absent := [name for name in ("classes_", "n_features_in_", "intercept_") if not hasattr(estimator, name)]:
        raise InputError(f"The model has no {' and no '.join(absent)}. Fit it, or assign what is missing.")
    classifier = classifier_of(estimator)
    attributes = classifier.attributes | {"classes_": np.asarray(estimator.classes_)}
    if isinstance(estimator, Perceptron):
        attributes["coef_"], attributes["intercept_"] = planes_of(estimator)
        if sparse.issparse(getattr(estimator, "coef_", None)):
            attributes["_sparsified"] = True
    return Classifier(classifier.arguments, attributes)


def _stored_schema(model: Pipeline | BasePerceptron) -> Schema | None:
    """What training learnt about its file."""
    stored = getattr(model, "schema_", None)
    return None if stored is None else Schema.from_json(pickled_schema(stored))
