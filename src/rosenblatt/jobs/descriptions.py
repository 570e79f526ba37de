"""The lines that several jobs print of a model: what it was made from, how its fit ended, and its planes."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.encoding.encoding import Encoding
from rosenblatt.errors import argument
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.model.explaining.weights import without_residue
from rosenblatt.model.model import Model
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted, figure, shortened

_FEW_FEATURES = 6
_FEW_CLASSES = 10
_KEPT = {
    "last": "the last weights",
    "average": "the average weights",
    "pocket": "the weights with the fewest errors (the pocket)",
    "vote": "all the weights, to vote",
}


def what_was_read(schema: Schema, encoding: Encoding, counts: np.ndarray, description: Sequence[str]) -> list[str]:
    form = "{} ({:,})" if any(str(name)[-1:].isdigit() for name in schema.classes) else "{} {:,}"
    classes = shortened([form.format(name, count) for name, count in zip(schema.classes, counts, strict=True)])
    head = f"Read {counted(int(counts.sum()), 'row')}, {counted(encoding.n_features, 'feature')}; "
    head += f'label "{schema.label}": {classes}' if schema.label else f"labels: {classes}"
    return [head, *(f"  {line}" for line in [*description, *encoding.describe()])]


def how_it_stopped(classifier: Classifier, lesson: bool = False, chosen: bool | None = None) -> str:
    """Not converging is the normal end on real data. Only in a `lesson` is it the news.

    A saved model does not tell whether its epochs were `chosen` on held-out rows.
    """
    fitted = classifier.attributes
    if "_learning" in fitted:
        return f"Has learnt from {counted(round(fitted['t_']) - 1, 'row')} in all, the latest one at a time"
    work = f"{counted(fitted['n_iter_'], 'epoch')} and {counted(fitted['n_updates_'], 'update')}"
    kept, stop = f"kept {_KEPT[fitted['kept_']]}", fitted["stop_reason_"]
    if stop == "converged":
        return f"Converged after {work}; {kept}"
    if chosen is None and stop == "max_iter":
        return f"Stopped after {work}; {kept}"
    reason = {
        "max_iter": "as held-out rows advised" if chosen else f"reached the limit of {argument('epochs')}",
        "max_updates": f"reached the limit of {argument('max_updates')}",
        "no_improvement": "it had stopped improving",
    }[stop]
    outcome = "Did not converge: stopped" if lesson and not fitted["converged_"] else "Stopped"
    return f"{outcome} after {work} ({reason}); {kept}"


def equations(model: Model) -> list[str]:
    """The planes in the file's own units, if they are short enough to read."""
    classes, coef = model.classes, model.classifier.coef
    if coef is None or coef.shape[1] > _FEW_FEATURES or len(classes) > _FEW_CLASSES:
        return []
    if (model.encoding and not model.encoding.is_affine()) or (planes := model.planes_in_file_units()) is None:
        return []
    if len(coef) == 1 and not coef.any():
        always = classes[-1] if planes[1][0] >= 0 else classes[0]
        return [f"No plane: w is zero and b is {figure(planes[1][0])}, so every row is called {always}"]
    sums = [_sum(model.feature_names(), weights, intercept) for weights, intercept in zip(*planes, strict=True)]
    if len(sums) == 1:
        return [f"Plane: {sums[0]} = 0; {classes[-1]} where this is 0 or more, else {classes[0]}"]
    scores = (f"  {label}: {text}" for label, text in zip(classes, sums, strict=True))
    return ["The class with the highest score wins:", *scores]


def _sum(names: Sequence[str], coef: np.ndarray, intercept: float) -> str:
    factors = [f"·{name}" if name.isidentifier() else f"·[{name}]" for name in names]
    terms = zip(without_residue(np.r_[coef, intercept]), [*factors, ""], strict=True)
    text = " ".join(f"{'-' if value < 0 else '+'} {figure(abs(value))}{factor}" for value, factor in terms)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"
