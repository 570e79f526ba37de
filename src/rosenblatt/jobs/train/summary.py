"""The lines that sum up a fit."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.encoding.encoder import TableEncoder
from rosenblatt.errors import UndecidedError, argument, in_callers_words, notice
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.jobs.results import accuracy
from rosenblatt.jobs.train.fitting import Trained
from rosenblatt.jobs.train.holdout import HeldOut
from rosenblatt.jobs.train.tuning import Tried
from rosenblatt.jobs.train.unseen import Unseen
from rosenblatt.model.explaining.linear import without_residue
from rosenblatt.model.pipelines import Model, feature_names, parts, planes_in_file_units
from rosenblatt.reading.schema import Schema
from rosenblatt.wording import counted, figure, percent, quoted, shortened, table

_FEW_FEATURES = 6
_FEW_CLASSES = 10
_RBF, _LONGER = argument("kernel", "rbf"), f"raise {argument('epochs')} with {argument('tol', None)}"
_KEPT = {
    "last": "the last weights",
    "average": "the average weights",
    "pocket": "the weights with the fewest errors (the pocket)",
    "vote": "all the weights, to vote",
}


def what_was_read(schema: Schema, encoder: TableEncoder, counts: np.ndarray, description: Sequence[str]) -> list[str]:
    label = schema.label
    form = "{} ({:,})" if any(str(name)[-1:].isdigit() for name in schema.classes) else "{} {:,}"
    classes = shortened([form.format(name, count) for name, count in zip(schema.classes, counts, strict=True)])
    head = f"Read {counted(int(counts.sum()), 'row')}, {counted(len(encoder.units()[0]), 'feature')}; "
    head += f'label "{label}": {classes}' if label else f"labels: {classes}"
    return [head, *(f"  {line}" for line in [*description, *encoder.describe()])]


def how_it_stopped(estimator: BasePerceptron, lesson: bool = False, chosen: bool | None = None) -> str:
    """Not converging is the normal end on real data. Only in a `lesson` is it the news.

    A saved model does not tell whether its epochs were `chosen` on held-out rows.
    """
    work = f"{counted(estimator.n_iter_, 'epoch')} and {counted(estimator.n_updates_, 'update')}"
    kept = f"kept {_KEPT[estimator.kept_]}"
    if estimator.stop_reason_ == "converged":
        return f"Converged after {work}; {kept}"
    reason = {
        "max_iter": "as held-out rows advised" if chosen else f"reached the limit of {argument('epochs')}",
        "max_updates": f"reached the limit of {argument('max_updates')}",
        "no_improvement": "it had stopped improving",
    }[estimator.stop_reason_]
    if chosen is None and estimator.stop_reason_ == "max_iter":
        return f"Stopped after {work}; {kept}"
    outcome = "Did not converge: stopped" if lesson and not estimator.converged_ else "Stopped"
    return f"{outcome} after {work} ({reason}); {kept}"


def which_rows(held: HeldOut) -> str:
    return f"held out in {held.folds} folds" if held.folds > 1 else "held out"


def held_out_accuracy(held: HeldOut) -> str:
    low, high = map(percent, held.interval())
    folds = f" in {held.folds} folds" * (held.folds > 1)
    detail = f", likely {low} to {high}, on {counted(len(held.rows), 'row')}{folds}"
    return accuracy("Held-out accuracy", held.accuracy, held.baseline, detail)


def spelled_out(tried: Tried) -> str:
    """Its options, as the caller would write them."""
    options = [in_callers_words(argument(*option)) for option in tried.options.items()]
    return (", " if any("=" in option for option in options) else " ").join(options)


def what_was_tried(tried: Sequence[Tried]) -> list[str]:
    rows = [["*" * each.chosen, spelled_out(each), f"{each.rows:,}", percent(each.accuracy)] for each in tried]
    return [
        "Tried these. Each accuracy is on the rows that made the choice, so the best one flatters:",
        *(f"  {line}" for line in table([["", "options", "rows", "accuracy"], *rows], 2)),
        *(f"To train the chosen model directly: {spelled_out(each)}" for each in tried if each.chosen),
    ]


def notice_new(unseen: Unseen) -> None:
    """What the rows of a resumed fit hold that the model has no place for."""
    if unseen.labels.rows:
        notice(
            f"Left out {counted(unseen.labels.rows, 'row')} with a label that the model has never seen: "
            f"{quoted(unseen.labels.values)}. To learn a new class, train a new model on all the files."
        )
    for name, found in unseen.columns.items():
        notice(
            f"In {counted(found.rows, 'row')}, the column {quoted([name])} has a value that the model has no "
            f"feature for: {quoted(found.values)}."
        )


def equations(model: Model) -> list[str]:
    """The planes in the file's own units, if they are short enough to read."""
    encoder, estimator = parts(model)
    if encoder and not encoder.is_affine():
        return []
    if estimator.n_features_in_ > _FEW_FEATURES or len(estimator.classes_) > _FEW_CLASSES:
        return []
    if (planes := planes_in_file_units(model)) is None:
        return []
    sums = [_sum(feature_names(model), coef, intercept) for coef, intercept in zip(*planes, strict=True)]
    if len(sums) == 1:
        return [f"Plane: {sums[0]} = 0; {estimator.classes_[1]} where this is 0 or more, else {estimator.classes_[0]}"]
    scores = (f"  {label}: {text}" for label, text in zip(estimator.classes_, sums, strict=True))
    return ["The class with the highest score wins:", *scores]


def why_not_converged(trained: Trained) -> list[str]:
    """The reason and the way forward, where a quick check of the features that were trained on can tell."""
    estimator = parts(trained.model)[1]
    if estimator.converged_:
        return []
    linear = getattr(estimator, "kernel", "linear") == "linear"
    if trained.accuracy == 1 and estimator.margin_ > 0:
        finding = "The classes are separable" if linear else "The kernel separates the classes"
        return [f"{finding}: every row is predicted, though some lie within the margin (see {argument('margin')})."]
    if not linear:
        return [
            f"To fit the training rows more closely, {_LONGER}, or raise {argument('gamma')} or {argument('degree')}."
        ]
    unknown = ["To learn whether any plane separates the classes, run `rosenblatt check` on this data."]
    if trained.dataset is None or trained.block is None:
        return unknown

    from rosenblatt.geometry.verdict import verdicts

    found = verdicts(trained.block.X, trained.dataset.y, estimator.fit_intercept, quick=True)
    plane = "plane" if estimator.fit_intercept else "plane through the origin"
    if mixed := [str(label) for label, result in found if getattr(result, "separable", None) is False]:
        if len(found) > 1 and estimator.multiclass == "joint":
            # Joint planes can succeed where a class has no plane of its own, so the verdict is no proof here.
            return [f"No {plane} separates {shortened(mixed)} from the rest; for curved borders, try {_RBF}."]
        what = "the classes" if len(found) == 1 else f"{shortened(mixed)} from the rest"
        return [f"No {plane} separates {what}, so more epochs cannot converge; for curved borders, try {_RBF}."]
    if any(isinstance(result, UndecidedError) for _, result in found):
        return unknown
    return [f"The classes are separable. To go on until a plane separates them, {_LONGER}."]


def _sum(names: Sequence[str], coef: np.ndarray, intercept: float) -> str:
    factors = [f"·{name}" if name.isidentifier() else f"·[{name}]" for name in names]
    terms = zip(without_residue(np.r_[coef, intercept]), [*factors, ""], strict=True)
    text = " ".join(f"{'-' if value < 0 else '+'} {figure(abs(value))}{factor}" for value, factor in terms)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"
