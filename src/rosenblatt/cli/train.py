"""rosenblatt train"""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from rosenblatt.cli import terminal
from rosenblatt.cli.parameters import COLUMNS, READING, Columns, Data, Json, Reading, check_outputs
from rosenblatt.cli.progress import progress
from rosenblatt.errors import InputError
from rosenblatt.workflow.options import TrainingOptions

if TYPE_CHECKING:
    from rosenblatt.workflow.fitting import Trained

Training = Annotated[TrainingOptions, Parameter(name="*", group=Group("Training", sort_key=4))]
_TRAINING = TrainingOptions()


def train(
    data: Data,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    test: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    cv: int | None = None,
    trace: Annotated[bool, Parameter(negative="")] = False,
    plot: Path | None = None,
    report: Path | None = None,
    json: Json = False,
    reading: Reading = READING,
    columns: Columns = COLUMNS,
    training: Training = _TRAINING,
) -> None:
    """Train a perceptron, and say how it went.

    Parameters
    ----------
    output
        Save the model to this file.
    test
        Also measure the accuracy on this data.
    cv
        Also measure the accuracy by cross-validation with this many folds.
    trace
        Print the table of updates.
    plot
        Draw the boundary as .png, .svg or .pdf, or its every move as .gif.
    report
        Write an HTML report that steps through the updates.
    """
    if test is not None and cv is not None:
        raise InputError("--test and --cv both measure the held-out accuracy. Choose one.")
    if test == "-" and "-" in data:
        raise InputError("Standard input can be read only once. Give the training or the test data as a file.")
    check_outputs([output, plot, report], [*data, test])
    with progress("Reading") as bar:
        from rosenblatt.cli import summary
        from rosenblatt.data.encoder import TableEncoder
        from rosenblatt.data.reading import read_dataset, read_like
        from rosenblatt.workflow import fitting
        from rosenblatt.workflow.evaluation import evaluate

        if plot:
            from rosenblatt.plot.files import check_figure_path

            check_figure_path(plot)
        animated = plot is not None and plot.suffix.lower() == ".gif"
        estimator = training.estimator(trace=trace or animated or bool(report and not training.penalty))
        encoder = TableEncoder(training.scales, **columns.encoder_arguments())
        dataset = read_dataset(data, reading)
        if test is not None:  # A test file that cannot be read should fail before training, not after.
            blocks = read_like([test], dataset.schema, reading, labelled=True)
            blocks = chain([next(blocks)], blocks)
        if cv is not None:
            bar.stage("Cross-validating")
            folds = fitting.cross_validate(dataset, encoder, estimator, training.init, cv, training.seed)

        bar.stage("Training")
        trained = fitting.train(dataset, encoder, estimator, training.init)

        bar.stage("Summing up")
        result = _result(trained)
        lines = summary.what_was_read(trained.model.schema_, trained.model[0], trained.counts, trained.description)
        lines += [summary.how_it_stopped(trained.model[1]), *summary.why_not_converged(trained)]
        lines.append(summary.accuracy("Training accuracy", trained.accuracy, result["baseline_accuracy"]))
        if cv is not None:
            result |= {"test_accuracy": folds.mean(), "fold_accuracies": folds}
            spread = f", from {terminal.percent(folds.min())} to {terminal.percent(folds.max())} over {cv} folds"
            lines.append(summary.accuracy("Held-out accuracy", folds.mean(), result["baseline_accuracy"], spread))
        if test is not None:
            tested = evaluate(trained.model, blocks)
            summary.tell_unseen(tested)
            result |= {"test_accuracy": tested.accuracy, "test_rows": tested.rows}
            lines.append(
                summary.accuracy("Test accuracy", tested.accuracy, tested.baseline, f" on {tested.rows:,} rows")
            )
        lines += summary.equations(trained.model)

        bar.stage("Writing")
        lines += _write(trained, lines, output, plot, report)
    if trace:
        from rosenblatt.cli.updates import update_records, update_table

        if json:
            result["trace"] = update_records(trained)
        else:
            terminal.say(update_table(trained))
    terminal.say_json(result) if json else terminal.say(lines)


def _result(trained: "Trained") -> dict[str, Any]:
    estimator = trained.model[1]
    return {
        "classes": estimator.classes_,
        "rows": trained.counts.sum(),
        "features": estimator.n_features_in_,
        "epochs": estimator.n_iter_,
        "updates": estimator.n_updates_,
        "converged": estimator.converged_,
        "stop_reason": estimator.stop_reason_,
        "kept": estimator.kept_,
        "train_accuracy": trained.accuracy,
        "baseline_accuracy": trained.counts.max() / trained.counts.sum(),
    }


def _write(
    trained: "Trained", summary: list[str], output: Path | None, plot: Path | None, report: Path | None
) -> list[str]:
    """Write the files, the model last, so that a run that fails leaves the model that was there."""
    import rosenblatt

    model, dataset, written = trained.model, trained.dataset, []
    if plot and dataset:
        from rosenblatt.plot.files import save_figure

        save_figure(model, dataset.X, dataset.y, plot)
        written.append(f"Drew {plot}")
    if report and dataset:
        rosenblatt.report(model, dataset.X, dataset.y, report, summary=summary, place=dataset.place)
        written.append(f"Wrote the report {report}")
    if output:
        rosenblatt.save(model, output)
        written.append(f"Saved the model to {output}")
    return written
