"""rosenblatt export"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rosenblatt.atomic import replacing
from rosenblatt.cli.parameters import Model
from rosenblatt.cli.terminal import say, tell
from rosenblatt.errors import InputError
from rosenblatt.jobs.files import check_outputs
from rosenblatt.wording import shortened, table

_MOST_INPUTS = 40


def export(
    model: Model,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    probabilities: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Write a linear model as ONNX, to predict without Rosenblatt.

    Parameters
    ----------
    output
        The file to write, such as model.onnx.
    probabilities
        Add a third output, with the probability of each class.
    """
    check_outputs([output], [model])
    from rosenblatt.model.model import as_model
    from rosenblatt.model.onnx.export import to_onnx

    fitted = as_model(model)
    try:
        exported = to_onnx(fitted, probabilities=probabilities)
    except InputError as error:
        raise InputError(f"{model}: {error.message}") from None
    with replacing(output) as temporary:
        temporary.write_bytes(exported.SerializeToString())

    from rosenblatt.model.onnx.graph import describe_inputs  # It needs the extra, which `to_onnx` has now found.

    inputs, classes = describe_inputs(exported), list(map(str, fitted.classes))
    say([f"Wrote {output}", "Inputs:", *(f"  {line}" for line in table(inputs[:_MOST_INPUTS], left=4))])
    if len(inputs) > _MOST_INPUTS:
        say([f'  and {len(inputs) - _MOST_INPUTS:,} more; the file\'s metadata lists them all under "columns"'])
    score = f"0 or more for {classes[1]}" if len(classes) == 2 else "a column for each class, in that order"
    say(["Outputs:", f"  label  one of {shortened(classes)}", f"  score  {score}"])
    if probabilities:
        say([f"  probabilities  a column for each class: {shortened(classes)}"])
    if any(kind == "string" for _, kind, _, _ in inputs):
        tell(
            "Note: ONNX knows a category by its usual spellings only, and takes any other for a value that training "
            "never saw. docs/onnx.md says how to prepare untidy text."
        )
