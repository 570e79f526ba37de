"""The parts of a model as scikit-learn's pipeline or estimator, and back."""

from typing import Any, TypeAlias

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
from rosenblatt.model.measures import Scored as Scored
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
    schema = stored_schema(model)
    # A pipeline that was fitted again in Python still has the schema of its first file.
    if schema is None or not is_described_by(schema, encoding, classifier):
        schema = implied_schema(encoding, classifier)
    return Parts(schema, encoding, classifier)


def estimator_from(parts: Parts) -> Pipeline | BasePerceptron:
    """The estimator, behind its encoder if it has one."""
    estimator = estimator_of(parts.classifier)
    if vars(estimator).pop("_sparsified", False):
        estimator.sparsify()
    if parts.encoding is None:
        return estimator
    encoder = encoder_of(parts.encoding)
    if hasattr(estimator, "feature_names_in_"):  # It was trained on frames, and asks for them.
        encoder.set_output(transform="pandas")
    return assembled(encoder, estimator, learnt_schema(parts))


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


Model: TypeAlias = Pipeline | BasePerceptron


def assembled(encoder: TableEncoder, estimator: BasePerceptron, schema: Schema | None) -> Pipeline:
    pipeline = Pipeline([("encoder", encoder), ("perceptron", estimator)])
    if schema is not None:
        pipeline.schema_ = schema.to_json()  # As plain data, so that a pickle names no private class.
    return pipeline


parts = _steps


def stored_schema(model: Model) -> Schema | None:
    """What training learnt about its file."""
    stored = getattr(model, "schema_", None)
    return None if stored is None else Schema.from_json(pickled_schema(stored))


def schema_of(model: Model) -> Schema:
    """How to read files for this model."""
    encoder, estimator = parts(model)
    first = encoder or estimator
    names, classes = getattr(first, "feature_names_in_", None), estimator.classes_.tolist()
    schema = stored_schema(model)
    # A pipeline that was fitted again in Python still has the schema of its first file.
    if schema is not None and schema.describes(first.n_features_in_, names, classes):
        return schema
    schema = Schema.plain(first.n_features_in_ if names is None else names, classes)
    for plan in encoder.plans_ if encoder and names is not None else ():
        if plan.width:
            (schema.numeric if plan.kind == "number" else schema.spelled).append(plan.column)
    return schema


def needed_columns(encoder: TableEncoder | None) -> list[str]:
    """The columns that give features."""
    return [plan.column for plan in encoder.plans_ if plan.width] if encoder else []


def feature_names(model: Model) -> list[str]:
    encoder, _ = parts(model)
    columns = schema_of(model).feature_names()
    return columns if encoder is None else encoder.get_feature_names_out(columns).tolist()


def planes_in_file_units(model: Model) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights and intercepts that apply to the unscaled values. None if the model is not linear."""
    encoder, estimator = parts(model)
    if not hasattr(estimator, "coef_"):
        return None
    coef = np.asarray(estimator.coef_.toarray() if sparse.issparse(estimator.coef_) else estimator.coef_, float)
    offset, scale = encoder.units() if encoder else (np.zeros(coef.shape[1]), 1.0)
    return coef / scale, estimator.intercept_ - (coef / scale) @ offset


def predictor_of(model: Model) -> Any:
    from rosenblatt.model.model import as_model

    return as_model(model)
