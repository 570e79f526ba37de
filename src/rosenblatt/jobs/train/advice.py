"""What a careful colleague would point out about a fit: why it did not converge, a class that is lost, a leak."""

import numpy as np

from rosenblatt.choosing.decisions import Decision
from rosenblatt.errors import UndecidedError, argument
from rosenblatt.jobs.train.leaks import leaks
from rosenblatt.jobs.train.setup import Setup
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.wording import percent, quoted, shortened


def advice(trained: Trained, setup: Setup, lesson: bool) -> list[str]:
    lines = (_why_not_converged(trained) if lesson else []) + _lost_classes(trained) + _large_group(trained)
    if trained.sample is not None and not setup.training.textbook and trained.unseen is None:
        lines += leaks(trained.model, trained.sample)
    return lines


def _why_not_converged(trained: Trained) -> list[str]:
    """The reason and the way forward, where a quick check of the features that were trained on can tell."""
    arguments, fitted = trained.model.classifier.arguments, trained.model.classifier.attributes
    if fitted["converged_"]:
        return []
    rbf, longer = argument("kernel", "rbf"), f"raise {argument('epochs')} with {argument('tol', None)}"
    linear = arguments.get("kernel", "linear") == "linear"
    if trained.tally.accuracy == 1 and fitted["margin_"] > 0:
        finding = "The classes are separable" if linear else "The kernel separates the classes"
        return [f"{finding}: every row is predicted, though some lie within the margin (see {argument('margin')})."]
    if not linear:
        return [
            f"To fit the training rows more closely, {longer}, or raise {argument('gamma')} or {argument('degree')}."
        ]
    unknown = ["To learn whether any plane separates the classes, run `rosenblatt check` on this data."]
    if trained.dataset is None or trained.block is None:
        return unknown

    from rosenblatt.geometry.verdict import verdicts

    found = verdicts(trained.block.X, trained.dataset.y, arguments["fit_intercept"], quick=True)
    plane = "plane" if arguments["fit_intercept"] else "plane through the origin"
    if mixed := [str(label) for label, result in found if getattr(result, "separable", None) is False]:
        if len(found) > 1 and arguments["multiclass"] == "joint":
            # Joint planes can succeed where a class has no plane of its own, so the verdict is no proof here.
            return [f"No {plane} separates {shortened(mixed)} from the rest; for curved borders, try {rbf}."]
        what = "the classes" if len(found) == 1 else f"{shortened(mixed)} from the rest"
        return [f"No {plane} separates {what}, so more epochs cannot converge; for curved borders, try {rbf}."]
    if any(isinstance(result, UndecidedError) for _, result in found):
        return unknown
    return [f"The classes are separable. To go on until a plane separates them, {longer}."]


def _lost_classes(trained: Trained) -> list[str]:
    classifier, tally, lines = trained.model.classifier, trained.tally, []
    if (weightless := (tally.rows > 0) & (tally.weight == 0)).any():
        lines.append(
            f"Every row of {quoted(classifier.classes[weightless].tolist())} has a weight of 0, so none was learnt."
        )
    lost = (tally.weight > 0) & (tally.named == 0)
    if not lost.any() or (classifier.coef is not None and not classifier.coef.any()):  # The plane's line says that.
        return lines
    count = int(tally.rows[lost].sum())
    share = percent(count / tally.rows.sum()) if 1000 * count >= tally.rows.sum() else f"{count:,}"
    line = f"The model never predicts {quoted(classifier.classes[lost].tolist())} ({share} of the training rows)."
    is_moved = "decision_" in classifier.attributes or classifier.arguments["class_weight"] == "balanced"
    # Giving the classes the same weight helps only one that has less than others.
    if is_moved or tally.weight[lost].min() >= 0.75 * tally.weight.max():
        return [*lines, line]
    remedy, aim = argument("balanced", True), Decision("f1").about(trained.model.schema, tally.shares)
    if len(lost) == 2 and lost[aim.target] and trained.figures:
        remedy = f"{argument('threshold', 'f1')} or {remedy}"
    return [*lines, f"{line} To have it predicted, at the price of false alarms, use {remedy}."]


def _large_group(trained: Trained) -> list[str]:
    if not trained.figures or trained.dataset is None or trained.dataset.groups is None:
        return []
    share = np.unique(trained.dataset.groups, return_counts=True)[1].max() / len(trained.dataset.groups)
    line = f"One group has {percent(share)} of the rows, so the held-out figure says little. Check {argument('group')}."
    return [line] if share > 0.6 else []
