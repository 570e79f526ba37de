"""`tagger show`: the strongest features of each state, and the transitions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.results import Result
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.corpus.files import Location
from rosenblatt.sequence.schemes import Tag
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import counted, shortened, table

_START, _END = "(start)", "(end)"


@dataclass(repr=False)
class TaggerWeights(Result):
    model: SequenceEstimator
    top: int

    def strongest(self) -> dict[Tag, list[tuple[str, float]]]:
        """For each state, the features that speak most for it."""
        chain, found = self.model.chain_, {}
        coef = chain.coef.tocsc()
        for state, name in enumerate(chain.states.names):
            own = slice(*coef.indptr[state : state + 2])
            features, weights = coef.indices[own], coef.data[own]
            best = np.argsort(-weights, kind="stable")[: min(self.top, np.count_nonzero(weights > 0))]
            found[name] = [(chain.features.name(features[at]), float(weights[at])) for at in best]
        return found

    def transitions(self) -> list[tuple[Tag, Tag, float]]:
        """Those that are allowed, the strongest first."""
        names, weights = self.model.chain_.states.names, self.model.chain_.transitions
        steps = [
            (before, after, weight)
            for before, row in zip([*names, _START], weights.tolist(), strict=True)
            for after, weight in zip([*names, _END], row, strict=True)
            if weight > -np.inf
        ]
        return sorted(steps[:-1], key=lambda step: -step[2])  # The last leads from the start to the end.

    def lines(self) -> list[str]:
        model, chain = self.model, self.model.chain_
        lines = [" ".join(repr(model).split())]
        if isinstance(model, StructuredPerceptron):
            lines.append(f"{counted(len(model.classes_), 'tag')}: {shortened(list(map(str, model.classes_)), 20)}")
        lines.append(f"{counted(len(chain.features), 'feature')}, {counted(chain.coef.nnz, 'weight')}")
        if chain.states.scheme:
            whole = "span's" if isinstance(model, StructuredPerceptron) else "word's"
            lines.append(f"Below, B is a {whole} first part, I an inner one, E its last, and S its only one.")
        rows = [
            ["" if at else name, feature, f"{weight:.1f}"]
            for name, features in self.strongest().items()
            for at, (feature, weight) in enumerate(features)
        ]
        steps = [[before, after, f"{weight:.1f}"] for before, after, weight in self.transitions()]
        if len(steps) > 4 * self.top:
            steps = [*steps[: 2 * self.top], ["...", "...", ""], *steps[-2 * self.top :]]
        features = table([["tag", "feature", "weight"], *rows], left=2)
        return [*lines, "", *features, "", "Transitions", *table([["from", "to", "weight"], *steps], left=2)]

    def _figures(self) -> dict[str, Any]:
        model = self.model
        return {
            "settings": model.get_params(),
            "tags": model.classes_ if isinstance(model, StructuredPerceptron) else list("BEMS"),
            "scheme": model.chain_.states.scheme,
            "features": {name: dict(features) for name, features in self.strongest().items()},
            "transitions": [dict(zip(("from", "to", "weight"), step, strict=True)) for step in self.transitions()],
        }


def show(path: Location, top: int) -> TaggerWeights:
    if top < 1:
        raise InputError(f"{argument('top', top)} is not valid. It must be 1 or more.")
    return TaggerWeights(opened_tagger(path), top)
