"""From the arguments of a fit to the algorithm that they ask for."""

from rosenblatt.fitting.arguments import Arguments
from rosenblatt.training.run import Recipe
from rosenblatt.training.state import BY_LOSS, BY_MISTAKES, NEVER, NO_LIMIT, Settings
from rosenblatt.training.stopping import horizon

_SMALLEST_GAIN = 0.01  # For `tol="auto"`, an epoch must lower the fewest mistakes so far by this share of the rows.


def make_recipe(arguments: Arguments, n_classes: int, margin: float, non_zero: int) -> Recipe:
    """The algorithm for checked arguments. `non_zero` counts the values of the rows, as in `RowStatistics`."""
    online, tol, penalty = arguments["update"] == "online", arguments["tol"], arguments.get("penalty")
    if not online or tol is None or arguments.get("early_stopping"):
        give_up, tolerance = NEVER, 0.0
    else:
        give_up, tolerance = (BY_MISTAKES, _SMALLEST_GAIN) if tol == "auto" else (BY_LOSS, float(tol))
    max_epochs = int(min(arguments["max_iter"], NO_LIMIT))
    settings = Settings(
        rate=float(arguments["eta0"]),
        margin=float(margin),
        by_prediction=arguments["mistake"] == "prediction",
        fit_intercept=bool(arguments["fit_intercept"]),
        batch=arguments["update"] == "batch",
        shuffle=bool(arguments["shuffle"] and online),
        max_epochs=max_epochs,
        max_updates=int(min(arguments["max_updates"] or NO_LIMIT, NO_LIMIT)),
        ends_when_clean=penalty is None,
        give_up=give_up,
        tolerance=tolerance,
        patience=int(min(arguments["n_iter_no_change"], NO_LIMIT)),
        horizon=horizon(non_zero, max_epochs) if give_up == BY_MISTAKES else 0.0,
    )
    factors = None
    if penalty:
        share = arguments["l1_ratio"] if penalty == "elasticnet" else float(penalty == "l1")
        factors = float(share * arguments["alpha"]), float((1.0 - share) * arguments["alpha"])
    return Recipe(
        settings, arguments["update"] == "random", arguments["multiclass"] == "joint" and n_classes > 2, factors
    )
