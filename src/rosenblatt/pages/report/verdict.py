"""The report's section on separability."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rosenblatt.encoding.category import CategoryPlan
from rosenblatt.encoding.number import NumberPlan
from rosenblatt.encoding.plan import Plan
from rosenblatt.errors import UndecidedError
from rosenblatt.geometry.verdict import Separability, verdicts
from rosenblatt.model.explaining.linear import without_residue
from rosenblatt.pages.report.markup import Html, joined, notes, table, tag
from rosenblatt.plot.examples import Examples, Fitted, dense
from rosenblatt.plot.words import number, shortened
from rosenblatt.wording import counted
from rosenblatt.wording import shortened as listing

MAX_VERDICTS = 20
MAX_WITNESSES = 40
MAX_COLUMNS = 6
_SAMPLE = 2_000  # rows
_NO_PLANE = "No plane can put one point on both sides."


def verdict_section(examples: Examples, place: Callable[[int], str]) -> Html:
    model = examples.model
    if model.kernel == "precomputed":
        return tag("p", "Not checked: with a precomputed kernel, the features of the rows are not known.")
    if examples.labels.min() == examples.labels.max():
        return tag("p", "Not checked: these rows are all of one class.")
    results = _results(examples)
    if all(isinstance(result, UndecidedError) for _, result in results):
        answer, reason = _verdict(examples, *results[0], place)
        return joined([tag("p", answer, class_="answer"), reason])
    parts, sentences = [], []
    for own, result in results[:MAX_VERDICTS]:
        answer, evidence = _verdict(examples, int(own), result, place)
        if len(model.classes) == 2:
            parts += [tag("p", answer, class_="answer"), evidence]
        else:
            question = tag("summary", f"{model.classes[own]} against the rest: ", tag("strong", answer))
            parts.append(tag("details", question, evidence, open="open" * (len(results) <= 3)))
    if len(results) > MAX_VERDICTS:
        sentences.append(f"The first {MAX_VERDICTS} of {len(results):,} classes are shown.")
    sentences += _encoding(model)
    if model.kernel not in (None, "linear"):
        sentences.append("This is about flat planes. The model's kernel can separate rows that no plane does.")
    elif len(model.classes) > 2 and model.perceptron.multiclass == "joint":
        sentences.append("The joint rule can converge even where a class cannot be cut off from the rest by one plane.")
    return joined([*parts, notes(sentences)])


def _results(examples: Examples) -> list[tuple[int, Separability | UndecidedError]]:
    """The quick verdicts. Where the rows are too many, a witness among a sample of them still settles the question."""
    fit_intercept = bool(examples.model.perceptron.fit_intercept)
    results = dict(verdicts(examples.features, examples.labels, fit_intercept, quick=True))
    undecided = [own for own, result in results.items() if isinstance(result, UndecidedError)]
    if undecided and len(examples) > _SAMPLE:
        rows = examples.sample(_SAMPLE)
        for own, result in verdicts(examples.features[rows], examples.labels[rows], fit_intercept, quick=True):
            if own in undecided and isinstance(result, Separability) and not result.separable:
                results[own] = replace(result, witness_rows=rows[result.witness_rows])
    return list(results.items())


def _verdict(
    examples: Examples, own: int, result: Separability | UndecidedError, place: Callable[[int], str]
) -> tuple[str, Html]:
    if isinstance(result, UndecidedError):
        advice = "The full check is the command rosenblatt check, or rosenblatt.separability in Python."
        return "Not decided.", tag("p", f"{result} {advice}")
    plane = "plane" if examples.model.perceptron.fit_intercept else "plane through the origin"
    if not result.separable:
        return f"No {plane} separates them.", _witness(examples, own, result, place)
    if result.mistake_bound is None or result.radius is None or result.margin is None:
        evidence = "Such a plane was found and checked on every row. Its margin could not be measured reliably."
    else:
        bound = result.mistake_bound
        written = f"{bound:,.1f}".removesuffix(".0") if bound < 1e5 else f"{bound:.4g}"
        evidence = (
            f"{'On the scaled features, the' if examples.model.is_scaled else 'The'} radius is "
            f"R = {number(result.radius, 4)} and the widest margin of any plane is γ = {number(result.margin, 4)}. "
            f"By Novikoff's theorem, the plain perceptron started from zero makes at most (R/γ)² = {written} updates."
        )
    return f"A {plane} separates them.", tag("p", evidence)


def _witness(examples: Examples, own: int, result: Separability, place: Callable[[int], str]) -> Html:
    model, rows, weights = examples.model, np.asarray(result.witness_rows), np.asarray(result.witness_weights)
    columns = range(model.width if model.width <= MAX_COLUMNS else 0)
    values = model.unscaled(dense(examples.features[rows])) if columns else np.zeros((len(rows), 0))
    features = _which_features(model)
    positive = examples.labels[rows] == own
    if result.one_point:
        reason = f"These rows have different labels, but are the same point in {features}. {_NO_PLANE}"
    elif not model.perceptron.fit_intercept:
        reason = f"With these weights, y·x sums to zero in {features}, so no w can make every y·(w·x) positive."
    else:
        mean = without_residue(weights[positive] @ values[positive], 10 * np.abs(values).max(axis=0))
        point = f", ({', '.join(map(number, mean))})," * bool(columns)
        reason = f"With these weights, the rows of the two sides have the same mean{point} in {features}. {_NO_PLANE}"
    order = np.argsort(~positive, kind="stable")[:MAX_WITNESSES]
    lines = (
        [
            place(int(rows[at])),
            model.classes[examples.labels[rows[at]]],
            number(weights[at], 4),
            *map(number, values[at]),
        ]
        for at in order
    )
    head = ["witness", "class", "weight", *(shortened(model.name(column), 30) for column in columns)]
    cut = [f"The first {MAX_WITNESSES} of {counted(len(rows), 'witness row')} are shown."] * (len(rows) > MAX_WITNESSES)
    return joined([tag("p", reason), table(head, lines, "witnesses"), notes(cut)])


def _which_features(model: Fitted) -> str:
    if model.width <= MAX_COLUMNS:
        return f"the feature{'s' * (model.width > 1)} {', '.join(map(model.name, range(model.width)))}"
    return f"all {model.width:,} {'encoded ' * bool(_encoding(model))}features"


def _encoding(model: Fitted) -> list[str]:
    """How the features differ from the table's columns, so that rows can be equal in them and not in the file."""
    changes: dict[str, list[str]] = {}
    for plan in model.plans:
        for change in _changes(plan):
            changes.setdefault(change, []).append(shortened(plan.column, 30))
    if not changes:
        return [] if model.has_units else ["The features are those that the pipeline's earlier steps give."]
    listed = "; ".join(f"{change} ({listing(names, 6)})" for change, names in changes.items())
    return [f"This is about the encoded features, not the values in the file: {listed}."]


def _changes(plan: Plan) -> list[str]:
    if isinstance(plan, NumberPlan):
        return ["numbers are cut at their knots"] * bool(plan.knots) + ["gaps are filled with the mean"] * bool(
            plan.gaps
        )
    if isinstance(plan, CategoryPlan):
        return ["each category is a 0/1 feature"] + ["rare values share one"] * (plan.rare is not None)
    return ["only the commoner words of a text count" if plan.width else "some columns are left out"]
