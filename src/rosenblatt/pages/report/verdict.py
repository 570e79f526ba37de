"""The report's section on separability."""

from dataclasses import dataclass, field, replace

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.errors import UndecidedError
from rosenblatt.geometry.verdict import Separability, verdicts
from rosenblatt.model.explaining.weights import plans_of, without_residue
from rosenblatt.pages.report.names import RowNamer
from rosenblatt.plot.rows import LabelledRows, dense, sample_of
from rosenblatt.plot.words import is_joint, number, shortened, vector
from rosenblatt.wording import counted
from rosenblatt.wording import shortened as listing

MAX_VERDICTS = 20
MAX_WITNESSES = 40
MAX_COLUMNS = 6
_SAMPLE = 2_000  # rows
_NO_PLANE = "No plane can put one point on both sides."


@dataclass
class Answer:
    answer: str
    evidence: str
    witnesses: list[list[str]] = field(default_factory=list)  # a table, with its header
    notes: list[str] = field(default_factory=list)


@dataclass
class VerdictSection:
    findings: list[tuple[str | None, Answer]]  # each with the class that is set against the rest, if there are several
    notes: list[str] = field(default_factory=list)


def verdict_section(examples: LabelledRows, place: RowNamer | None) -> VerdictSection:
    """Without `place`, the witnesses are only counted."""
    if examples.kernel == "precomputed":
        return _not_checked("With a precomputed kernel, the features of the rows are not known.")
    counting = np.arange(len(examples)) if examples.weights is None else np.flatnonzero(examples.weights)
    if not np.ptp(examples.labels[counting]):
        return _not_checked("These rows are all of one class.")
    results, names = _results(examples, counting), examples.class_names
    if all(isinstance(result, UndecidedError) for _, result in results):
        return VerdictSection([(None, _finding(examples, *results[0], place))])
    findings = [
        (names[own] if len(names) > 2 else None, _finding(examples, own, result, place))
        for own, result in results[:MAX_VERDICTS]
    ]
    notes = _encoding(examples)
    if len(results) > MAX_VERDICTS:
        notes.insert(0, f"The first {MAX_VERDICTS} of {len(results):,} classes are shown.")
    if examples.kernel not in (None, "linear"):
        notes.append("This is about flat planes. The model's kernel can separate rows that no plane does.")
    elif is_joint(examples.model.classifier):
        notes.append("The joint rule can converge even where a class cannot be cut off from the rest by one plane.")
    return VerdictSection(findings, notes)


def _not_checked(reason: str) -> VerdictSection:
    return VerdictSection([(None, Answer("Not checked.", reason))])


def _has_intercept(examples: LabelledRows) -> bool:
    return bool(examples.model.classifier.arguments["fit_intercept"])


def _results(examples: LabelledRows, rows: np.ndarray) -> list[tuple[int, Separability | UndecidedError]]:
    """The quick verdicts. Where the rows are too many, a witness among a sample of them still settles the question."""
    results = _verdicts_on(examples, rows)
    if len(rows) > _SAMPLE and any(isinstance(result, UndecidedError) for result in results.values()):
        for own, result in _verdicts_on(examples, rows[sample_of(examples.labels[rows], _SAMPLE)]).items():
            if isinstance(results[own], UndecidedError) and isinstance(result, Separability) and not result.separable:
                results[own] = result
    return list(results.items())


def _verdicts_on(examples: LabelledRows, rows: np.ndarray) -> dict[int, Separability | UndecidedError]:
    """A witness is given by its positions among all the rows."""
    features = examples.features if len(rows) == len(examples) else examples.features[rows]
    found = {}
    for own, result in verdicts(features, examples.labels[rows], _has_intercept(examples), quick=True):
        if isinstance(result, Separability) and not result.separable:
            result = replace(result, witness_rows=rows[result.witness_rows])
        found[int(own)] = result
    return found


def _finding(examples: LabelledRows, own: int, result: Separability | UndecidedError, place: RowNamer | None) -> Answer:
    if isinstance(result, UndecidedError):
        advice = "The full check is the command rosenblatt check, or rosenblatt.separability in Python."
        return Answer("Not decided.", f"{result} {advice}")
    plane = "plane" if _has_intercept(examples) else "plane through the origin"
    if not result.separable:
        answer = f"No {plane} separates them."
        return _witnessed(answer, examples, own, result, place) if place else _counted(answer, examples, result)
    if result.mistake_bound is None or result.radius is None or result.margin is None:
        evidence = "Such a plane was found and checked on every row. Its margin could not be measured reliably."
    else:
        bound = result.mistake_bound
        written = f"{bound:,.1f}".removesuffix(".0") if bound < 1e5 else f"{bound:.4g}"
        evidence = (
            f"{'On the scaled features, the' if examples.units.is_scaled else 'The'} radius is "
            f"R = {number(result.radius, 4)} and the widest margin of any plane is γ = {number(result.margin, 4)}. "
            f"By Novikoff's theorem, the plain perceptron started from zero makes at most (R/γ)² = {written} updates."
        )
    return Answer(f"A {plane} separates them.", evidence)


def _reason(examples: LabelledRows, result: Separability, rows: str, point: str = "") -> str:
    features = _which_features(examples)
    if result.one_point:
        return f"{rows} have different labels, but are the same point in {features}. {_NO_PLANE}"
    if not _has_intercept(examples):
        return (
            f"{rows} have weights under which y·x sums to zero in {features}, so no w can make every y·(w·x) positive."
        )
    return f"{rows} have weights under which the two sides have the same mean{point} in {features}. {_NO_PLANE}"


def _counted(answer: str, examples: LabelledRows, result: Separability) -> Answer:
    rows = f"{np.asarray(result.witness_rows).size:,} of the rows"
    return Answer(answer, _reason(examples, result, rows), notes=["The command rosenblatt check lists such rows."])


def _witnessed(answer: str, examples: LabelledRows, own: int, result: Separability, place: RowNamer) -> Answer:
    units, rows, weights = examples.units, np.asarray(result.witness_rows), np.asarray(result.witness_weights)
    positive, point = examples.labels[rows] == own, ""
    columns, values = [], np.zeros((len(rows), 0))
    if units.width <= MAX_COLUMNS and not units.axis_plans:
        columns = [shortened(units.name(column), 30) for column in range(units.width)]
        values = units.unscaled(dense(examples.features[rows]))
        point = f", {vector(without_residue(weights[positive] @ values[positive], 10 * np.abs(values).max(axis=0)))},"
    table = [["witness", "class", "weight", *columns]]
    for at in np.argsort(~positive, kind="stable")[:MAX_WITNESSES]:
        name = examples.class_names[examples.labels[rows[at]]]
        table.append([place(int(rows[at])), name, number(weights[at], 4), *map(number, values[at])])
    found = Answer(answer, _reason(examples, result, "These rows", point), table)
    if len(rows) > MAX_WITNESSES:
        found.notes.append(f"The first {MAX_WITNESSES} of {counted(len(rows), 'witness row')} are shown.")
    return found


def _which_features(examples: LabelledRows) -> str:
    units = examples.units
    if units.width > MAX_COLUMNS:
        return f"all {units.width:,} encoded features" if _encoding(examples) else f"all {units.width:,} features"
    names = ", ".join(map(units.name, range(units.width)))
    return f"the features {names}" if units.width > 1 else f"the feature {names}"


def _encoding(examples: LabelledRows) -> list[str]:
    """How the features differ from the table's columns, so that rows can be equal in them and not in the file."""
    changes: dict[str, list[str]] = {}
    for plan in plans_of(examples.model):
        for change in _changes(plan):
            changes.setdefault(change, []).append(shortened(plan.column, 30))
    if not changes:
        return [] if examples.units.are_known else ["The features are those that the pipeline's earlier steps give."]
    listed = "; ".join(f"{change} ({listing(names, 6)})" for change, names in changes.items())
    return [f"This is about the encoded features, not the values in the file: {listed}."]


def _changes(plan: Plan) -> list[str]:
    if plan.sources:
        return ["two columns give features together"]
    if isinstance(plan, NumberPlan):
        found = {
            "long tails are drawn in": plan.tail,
            "numbers are cut at their knots": plan.knots,
            "gaps are filled with the mean": plan.gaps,
        }
        return [change for change, applies in found.items() if applies]
    if isinstance(plan, CategoryPlan):
        return ["each category is a 0/1 feature", *([] if plan.rare is None else ["rare values share one"])]
    if isinstance(plan, TextPlan):
        return ["only the commoner words of a text count"]
    return ["a date counts by its weekday, month and hour" if plan.width else "some columns are left out"]
