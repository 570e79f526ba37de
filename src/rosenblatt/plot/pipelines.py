"""A picture can also be of a perceptron behind scikit-learn's own transformers, which no `Model` can hold."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.plot.features import FeatureUnits
from rosenblatt.reading.schema import Schema

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


def taken_apart(given: AnyModel) -> "tuple[Pipeline | None, Model, FeatureUnits]":
    """The steps that must prepare rows for the model, if there are any; the model; and the units of its features."""
    if not _has_other_steps(given):
        model = as_model(given)
        if len(model.classes) < 2 or not model.classifier.attributes["n_features_in_"]:
            raise InputError("The model needs two classes and a feature to be drawn. Let it learn from more rows.")
        return None, model, FeatureUnits.of(model)
    pipeline: Pipeline = given
    steps, model = pipeline[:-1], as_model(pipeline[-1])
    if not len(steps):
        return None, model, FeatureUnits.of(model)
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

    only_scales = len(steps) == 1 and isinstance(steps[0], MaxAbsScaler | MinMaxScaler | RobustScaler | StandardScaler)
    # Of columns without names, a scaler would count the features from x0.
    if (hasattr(pipeline, "feature_names_in_") or not only_scales) and (names := _names_out(steps)):
        model = Model.of(Schema.plain(names, model.classes), None, model.classifier)
    units = FeatureUnits.of(model)
    if not only_scales:
        return steps, model, replace(units, are_known=False)
    offset, one = steps[0].inverse_transform(np.array([units.offset, units.scale]))
    return steps, model, replace(units, offset=offset, scale=one - offset)


def _has_other_steps(given: object) -> bool:
    if (steps := getattr(given, "steps", None)) is None:
        return False
    from rosenblatt.encoding.encoder import TableEncoder

    return len(steps) != 2 or not isinstance(steps[0][1], TableEncoder)


def _names_out(steps: "Pipeline") -> list[str]:
    try:
        return list(map(str, steps.get_feature_names_out()))
    except AttributeError:  # Not every transformer names its output.
        return []
