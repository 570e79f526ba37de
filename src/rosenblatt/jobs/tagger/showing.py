"""`tagger show`: the strongest features of each state, and the transitions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from rosenblatt.errors import InputError, argument
from rosenblatt.jobs.results import Result
from rosenblatt.model.file.model_file import opened_tagger
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.corpus.files import Location
from rosenblatt.sequence.schemes import Tag
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.wording import counted, shortened, table

_START, _END = "(start)", "(end)"


@dataclass(repr=False)
class TaggerWeights(Result):
    model: SequenceEstimator
    top: int
    strongest: dict[Tag, list[tuple[str, float]]]  # for each state, the features that speak most for it
    transitions: list[tuple[Tag, Tag, float]]  # those that are allowed, the strongest first

    def lines(self) -> list[str]:
        model, chain = self.model, self.model.chain_
        lines = [" ".join(repr(clone(model).set_params(dictionary=None)).split())]
        if isinstance(model, StructuredPerceptron):
            lines.append(f"{counted(len(model.classes_), 'tag')}: {shortened(list(map(str, model.classes_)), 20)}")
        lines.append(f"{counted(len(chain.features), 'feature')}, {counted(chain.coef.nnz, 'weight')}")
        if phrases := model.phrases():
            lines.append(f"A dictionary of {counted(len(phrases), 'phrase')}")
        if chain.states.scheme:
            whole = "span's" if isinstance(model, StructuredPerceptron) else "word's"
            lines.append(f"Below, B is a {whole} first part, I an inner one, E its last, and S its only one.")
        rows = [
            ["" if at else name, feature, f"{weight:.1f}"]
            for name, features in self.strongest.items()
            for at, (feature, weight) in enumerate(features)
        ]
        steps = [[before, after, f"{weight:.1f}"] for before, after, weight in self.transitions]
        if len(steps) > 4 * self.top:
            steps = [*steps[: 2 * self.top], ["...", "...", ""], *steps[-2 * self.top :]]
        features = table([["tag", "feature", "weight"], *rows], left=2)
        return [*lines, "", *features, "", "Transitions", *table([["from", "to", "weight"], *steps], left=2)]

    def _figures(self) -> dict[str, Any]:
        model = self.model
        return {
            "settings": model.get_params() | {"dictionary": model.phrases().entries or None},
            "tags": model.classes_ if isinstance(model, StructuredPerceptron) else list("BEMS"),
            "scheme": model.chain_.states.scheme,
            "features": {name: dict(features) for name, features in self.strongest.items()},
            "transitions": [dict(zip(("from", "to", "weight"), step, strict=True)) for step in self.transitions],
        }


def show(path: Location, top: int) -> TaggerWeights:
    if top < 1:
        raise InputError(f"{argument('top', top)} is not valid. It must be 1 or more.")
    model = opened_tagger(path)
    return TaggerWeights(model, top, _strongest(model.chain_, top), _transitions(model.chain_))


def _strongest(chain: Chain, top: int) -> dict[Tag, list[tuple[str, float]]]:
    coef, found = chain.coef.tocsc(), {}
    for state, name in enumerate(chain.states.names):
        own = slice(*coef.indptr[state : state + 2])
        features, weights = coef.indices[own], coef.data[own]
        best = np.argsort(-weights, kind="stable")[: min(top, np.count_nonzero(weights > 0))]
        found[name] = [(chain.features.name(features[at]), float(weights[at])) for at in best]
    return found


def _transitions(chain: Chain) -> list[tuple[Tag, Tag, float]]:
    steps = [
        (before, after, weight)
        for before, row in zip([*chain.states.names, _START], chain.transitions.tolist(), strict=True)
        for after, weight in zip([*chain.states.names, _END], row, strict=True)
        if weight > -np.inf
    ]
    return sorted(steps[:-1], key=lambda step: -step[2])  # The last leads from the start to the end.
