"""A line on each setting that a reader of the book's chapter has not met."""

from rosenblatt.estimators.dual import DualPerceptron
from rosenblatt.estimators.fitted import kernel_of
from rosenblatt.pages.report.markup import Html, tag
from rosenblatt.plot.examples import Fitted
from rosenblatt.plot.measures import agreement_name
from rosenblatt.plot.words import number

_KERNELS = {
    "rbf": "K(x, z) = exp(−gamma·‖x − z‖²) is 1 for equal rows, and falls to 0 as they part.",
    "poly": "K(x, z) = (gamma·x·z + coef0)^degree.",
    "precomputed": "The values K(x, z) were given in place of the rows.",
    "custom": "K(x, z) is a function that was given.",
}
_KEPT = {
    "average": "The model is the mean of the weights over all steps of training, which is steadier than the last ones.",
    "pocket": "The model is the weights that made the fewest errors on the training rows.",
    "vote": "All the weights of training vote on a row, each as strongly as it lasted.",
}


def settings_list(model: Fitted) -> Html:
    perceptron = model.perceptron
    terms: dict[str, str] = {}
    if isinstance(perceptron, DualPerceptron) and perceptron.kernel != "linear":
        terms |= _kernel_terms(perceptron)
    if getattr(perceptron, "margin_", 0):
        terms[f"margin {number(perceptron.margin_, 4)}"] = (
            f"Training updates on a row until its {agreement_name(model)} exceeds this, even if it is predicted "
            "correctly. That keeps the boundary clear of the rows. The book's margin is 0."
        )
    if (kept := getattr(perceptron, "kept_", "last")) != "last":
        terms[kept] = _KEPT[kept]
    items = [part for term, meaning in terms.items() for part in (tag("dt", term), tag("dd", meaning))]
    return tag("section", tag("h2", "What the settings mean"), tag("dl", *items), id="settings") if terms else Html()


def _kernel_terms(perceptron: DualPerceptron) -> dict[str, str]:
    kernel = kernel_of(perceptron)
    kind = kernel.kind if isinstance(kernel.kind, str) else "custom"
    terms = {
        f"{kind} kernel": "A row is scored by its likeness K to the training rows, which lets the boundary curve. "
        + _KERNELS[kind]
    }
    gamma = f"gamma {number(kernel.gamma, 4)}"
    if kind == "rbf":
        terms[gamma] = "How fast K falls with distance. A higher one follows single rows; a lower one is smoother."
    elif kind == "poly":
        terms[gamma] = "The factor of x·z. A higher one gives the high powers more say."
        terms[f"degree {kernel.degree}"] = "The most features that are multiplied in one term of the score."
        terms[f"coef0 {number(kernel.coef0, 4)}"] = "A higher one gives the low powers more say."
    return terms
