"""A line on each setting that a reader of the book's chapter has not met."""

from rosenblatt.fitting.classifier import Classifier
from rosenblatt.plot.words import agreement_name, number
from rosenblatt.training.kernels import Kernel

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


def settings_of(classifier: Classifier) -> dict[str, str]:
    fit = classifier.attributes
    terms: dict[str, str] = {}
    if classifier.arguments.get("kernel", "linear") != "linear":
        terms |= _kernel_terms(fit["_kernel"])
    if fit.get("margin_"):
        terms[f"margin {number(fit['margin_'], 4)}"] = (
            f"Training updates on a row until its {agreement_name(classifier)} exceeds this, even if it is predicted "
            "correctly. That keeps the boundary clear of the rows. The book's margin is 0."
        )
    if (kept := fit.get("kept_", "last")) != "last":
        terms[kept] = _KEPT[kept]
    if classifier.arguments["class_weight"]:
        terms["class weights"] = (
            "A mistake on a row of a heavier class makes a larger update, so that a rare class is learnt."
        )
    return terms


def _kernel_terms(kernel: Kernel) -> dict[str, str]:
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
