"""All that predicting from files needs of a model. It is not tied to scikit-learn, whose import takes a second."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rosenblatt.choosing.calibration import probabilities
from rosenblatt.encoding.frames import Table
from rosenblatt.labels import Label
from rosenblatt.reading.schema import Schema


class Predictor(NamedTuple):
    schema: Schema  # how to read the files
    needed: list[str]  # the columns that give features
    classes: list[Label]
    scores: Callable[[Table], np.ndarray]  # a column for each plane
    temperature: float | None

    def probabilities(self, scores: np.ndarray) -> np.ndarray | None:
        """A column for each class. None if the model has no temperature."""
        return None if self.temperature is None else probabilities(scores, self.temperature)
