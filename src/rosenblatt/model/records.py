"""The label and the probabilities of one record."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.errors import InputError, argument
from rosenblatt.labels import Label, winners
from rosenblatt.model.parts import Parts


def without_probabilities(need: str) -> InputError:
    return InputError(
        f"{need} needs probabilities, and this model has none. Train a new one with {argument('probabilities', True)}."
    )


class RecordScorer:
    def __init__(self, parts: Parts) -> None:
        self.parts, self._classes = parts, parts.classifier.classes.tolist()

    def label(self, record: Mapping[str, Any]) -> Label:
        return self._classes[winners(self._scores(record))[0]]

    def probabilities(self, record: Mapping[str, Any]) -> dict[Label, float]:
        attributes = self.parts.classifier.attributes
        if "temperature_" not in attributes:
            raise without_probabilities("predict_proba_one")
        found = probabilities(self._scores(record), attributes["temperature_"], attributes.get("offsets_"))
        return dict(zip(self._classes, found[0].tolist(), strict=True))

    def _scores(self, record: Mapping[str, Any]) -> np.ndarray:
        import pandas as pd

        from rosenblatt.model.bare_rows import as_features

        schema, encoding, classifier = self.parts
        frame = pd.DataFrame([{name: record.get(name) for name in schema.feature_names()}])
        return classifier.scores(encoding.features(frame) if encoding else as_features(frame, classifier))
