"""The second of the two steps to a model: train the selected candidate on all the rows, calibrate it and measure it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from operator import call

from rosenblatt.choosing import stricter, unknown_texts
from rosenblatt.choosing.calibration import calibrate
from rosenblatt.choosing.decisions import decided
from rosenblatt.choosing.epochs import Curve, epochs_for
from rosenblatt.choosing.held_out import HeldOut
from rosenblatt.choosing.rows import Rows, Totals
from rosenblatt.choosing.search import curve_of, is_dual, most_work
from rosenblatt.choosing.selection import Figure, Selection, Tried
from rosenblatt.errors import InputError, argument
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.statistics import Block
from rosenblatt.threads import in_threads
from rosenblatt.training.progress import stage


@dataclass
class Chosen:
    classifier: Classifier
    figures: list[Figure] = field(default_factory=list)
    """The first leads. The others are of the sample."""
    chose_epochs: bool = False
    tried: list[Tried] = field(default_factory=list)
    trial: tuple[Classifier, Block] | None = None
    """In dual form, a model like it and rows that it was not trained on."""


def finish(selection: Selection, all_rows: Rows | None = None) -> Chosen:
    """`all_rows` are in the selection's encoding, with the keys of its split. Without them, the sample is all."""
    search, request, options = selection.search, selection.search.request, selection.options
    rows = all_rows or search.rows(options)
    arguments, totals = request.arguments_for(options, rows), rows.totals
    chooses, work = request.may_choose("epochs", totals), totals.work(is_dual(options, request))
    side_by_side = search.has_spare_thread(options, rows)
    if all_rows is not None:  # Even the same rows train otherwise from disk or on a cluster.
        search.head_start = None
    trainer, curve = search.trainer(options, rows), None
    if all_rows is None:
        curve = search.best().curve if search.attempts else None
    elif request.calibrates and (curve := curve_of(options, rows, request)):
        stage("Trying on held-out rows")
        curve.follow(chooses, work, most_work(options, request), trainer.train_to if side_by_side else None)
    measures = curve is not None and request.gives_figure(totals)
    epochs = epochs_for(curve.best().stage, work) if curve and chooses else None

    stage("Training")
    tasks: list[Callable[[], Curve | None]] = [partial(trainer.train_to, epochs)]
    if measures and search.attempts and selection.split.kind == "random":
        tasks.insert(0, partial(stricter.in_file_order, search))
    in_file_order = list(filter(None, in_threads(call, tasks, None if side_by_side else 1)))
    changes = request.moves_intercept(totals) or (curve and selection.encoding.unknown_marks())
    classifier = Classifier.of(trainer.fit, resumable=not changes)
    del trainer, tasks
    if epochs:  # Further training, on rows that do not converge, may give up.
        tol = request.arguments["tol"] if classifier.attributes["converged_"] else None
        classifier = replace(classifier, arguments={**arguments, "max_iter": epochs, "tol": tol})
    chosen = Chosen(_calibrated(classifier, curve, totals, selection), chose_epochs=bool(epochs))

    if curve and measures:
        chosen.trial = curve.trials.dual
        figures = [Figure(selection.split, search.figure(totals, curve if all_rows else None))]
        figures += selection.others
        figures += [Figure(stricter.FILE_ORDER, search.figure(totals, each)) for each in in_file_order]
        chosen.figures = [Figure(split, _as_given_by(chosen.classifier, held)) for split, held in figures]
    if request.tune and search.attempts:
        chosen.tried = selection.tried(epochs)
    return chosen


def _calibrated(classifier: Classifier, curve: Curve | None, totals: Totals, selection: Selection) -> Classifier:
    """With the probabilities and the decision that the curve's best stage gives."""
    request = selection.search.request
    decision, shares = request.decision, totals.shares
    if curve is None:
        if decision is not None:
            name = argument("balanced" if decision.aim == "balanced" else "threshold")
            raise InputError(f"{name} is set on held-out rows, and here none can be held out. Give more rows.")
        return classifier
    best, trials = curve.best().stage, curve.trials
    expected = curve.expected_offsets(best)
    scores, known = trials.on_scale_of(classifier.scores, best, expected is not None), (trials.labels, trials.weights)
    calibration = calibrate(scores, trials.labels, curve.weights, expected).modest(scores, trials.labels)
    unknown_texts.make_neutral(classifier, calibration, shares, selection)
    if decision is not None:
        decision.check_reached(found := calibration.probabilities(scores), *known)
        attributes = decided(classifier, calibration, decision, decision.shifts(found, *known, shares)).attributes
    elif request.moves_intercept(totals):
        attributes = decided(classifier, calibration).attributes
    else:
        attributes = classifier.attributes | {"temperature_": calibration.temperature, "offsets_": calibration.offsets}
    dropped = () if request.probabilities else ("temperature_", "offsets_")
    attributes = {
        name: value
        for name, value in (attributes | {"shares_": shares}).items()
        if name not in dropped and (name != "offsets_" or value is not None)
    }
    return Classifier({**classifier.arguments, "probability": request.probabilities}, attributes)


def _as_given_by(classifier: Classifier, held: HeldOut) -> HeldOut:
    """With scores on the classifier's scale, and probabilities only if it gives any."""
    if (temperature := classifier.attributes.get("temperature_")) is None:
        return replace(held, probabilities=None)
    return replace(held, scores=held.scores * temperature)
