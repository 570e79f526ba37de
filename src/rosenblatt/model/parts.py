"""What a model consists of. The parts never change: a model that learns takes new ones."""

from typing import NamedTuple

import numpy as np

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.reading.schema import Schema


class Parts(NamedTuple):
    schema: Schema  # how a file is read
    encoding: Encoding | None  # how its columns become features; None where they are features already
    classifier: Classifier


def implied_schema(encoding: Encoding | None, classifier: Classifier) -> Schema:
    """How to read files for a model that was fitted in Python, and so never saw a file."""
    width, names = columns_of(encoding, classifier)
    schema = Schema.plain(width if names is None else names, classifier.classes.tolist())
    if encoding is None:
        return schema
    schema.value_rule, needed = encoding.value_rule, set(encoding.needed)
    for plan in encoding.column_plans if names is not None else ():
        if plan.column in needed:
            (schema.numeric if plan.kind == "number" else schema.spelled).append(plan.column)
    return schema


def learnt_schema(parts: Parts) -> Schema | None:
    """The schema, if it says more than the other parts do."""
    return None if parts.schema == implied_schema(parts.encoding, parts.classifier) else parts.schema


def is_described_by(schema: Schema, encoding: Encoding | None, classifier: Classifier) -> bool:
    return schema.describes(*columns_of(encoding, classifier), classifier.classes.tolist())


def columns_of(encoding: Encoding | None, classifier: Classifier) -> tuple[int, list[str] | np.ndarray | None]:
    """How many columns a model takes, and their names if they have any."""
    if encoding is None:
        return classifier.attributes["n_features_in_"], classifier.attributes.get("feature_names_in_")
    return encoding.n_columns, encoding.column_names if encoding.named else None
