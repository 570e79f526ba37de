"""rosenblatt tagger"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Group, Parameter

from rosenblatt.atomic import replacing
from rosenblatt.cli.parameters import Data, Json, keywords
from rosenblatt.cli.progress import progress
from rosenblatt.cli.terminal import say, say_result
from rosenblatt.jobs.files import as_sources, check_outputs
from rosenblatt.sequence.corpus.options import CorpusOptions


@dataclass(frozen=True)
class TaggerOptions:
    """The estimator's arguments."""

    max_iter: Annotated[int | None, Parameter(name="--epochs")] = None
    """The number of passes over the sentences. By default 10."""
    random_state: Annotated[int | None, Parameter(name="--seed")] = None
    """The seed of the shuffle and the dropout. By default 0."""
    shuffle: bool | None = None
    """Whether each epoch visits the sentences in a new order. By default it does."""
    keep: Literal["average", "last"] | None = None
    """Which weights to keep. By default their average."""
    margin: float | None = None
    """What each wrong tag gains in training. By default half the number of a token's features."""
    dropout: float | None = None
    """The share of features that is hidden at each visit. By default 0.125."""
    miss_cost: float | None = None
    """How many times as much it costs to miss a span. More finds more, and more false ones. By default 4."""
    probability: Annotated[bool | None, Parameter(name="--probabilities")] = None
    """Whether a tagger learns how sure to be, which takes nearly twice as long. By default it does."""


Sentences = Annotated[Data, Parameter(help="Files, - for standard input, or example:english, chinese or text.")]
Model = Annotated[Path, Parameter(help="A model file that tagger train wrote.")]
Flag = Annotated[bool, Parameter(negative="")]
Output = Annotated[Path | None, Parameter(alias="-o")]
Reading = Annotated[CorpusOptions, Parameter(name="*", group=Group("Data", sort_key=2))]
Training = Annotated[TaggerOptions, Parameter(name="*", group=Group("Training", sort_key=3))]
_READING, _TRAINING = CorpusOptions(), TaggerOptions()


def train(
    data: Sentences,
    /,
    *,
    output: Output = None,
    test: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    segment: Flag = False,
    resume: Path | None = None,
    dictionary: Path | None = None,
    json: Json = False,
    reading: Reading = _READING,
    training: Training = _TRAINING,
) -> None:
    """Train a tagger on CoNLL-U, other columns, word/TAG or JSON Lines; or a word segmenter.

    Parameters
    ----------
    output
        Save the model to this file.
    test
        Also measure the model on this file.
    segment
        Learn to cut text into words, from the file's words or from lines with spaces between them.
    resume
        Correct this model, as little as the data needs. The data may have new tags and words.
    dictionary
        A phrase to a line, for a tagger with a tab and its type. Each is always one word or span. The model keeps them.
    """
    with progress("Reading"):
        from rosenblatt.jobs.tagger.training import train

        result = train(
            data,
            reading,
            keywords(training),
            output=output,
            test=test,
            segment=segment,
            resume=resume,
            dictionary=dictionary,
        )
    say_result(result, json)


def predict(
    model: Model,
    data: Sentences,
    /,
    *,
    output: Output = None,
    json: Flag = False,
    tokenized: Flag = False,
    dictionary: Path | None = None,
    reading: Reading = _READING,
) -> None:
    """Tag raw text, a token to a line; or write a file of tokens with its tags filled in. A segmenter spaces the words.

    Parameters
    ----------
    output
        Write to this file, not to standard output. It is packed if its name ends in .gz, .bz2, .xz or .zst.
    json
        For each line or record, write a JSON object with the offsets of its sentences, tokens and spans.
    tokenized
        The text is already cut: a sentence to a line, with spaces between its tokens.
    dictionary
        A phrase to a line, for a tagger with a tab and its type. Each is always one word or span.
    """
    check_outputs([output], [model, *as_sources(data), *filter(None, [dictionary])])
    with progress("Tagging", shown=output is not None or not sys.stdout.isatty()):
        from xopen import xopen

        from rosenblatt.jobs.tagger.prediction import predict

        blocks = predict(model, data, reading, as_json=json, tokenized=tokenized, dictionary=dictionary)
        if output is not None:
            with replacing(output) as temporary, xopen(temporary, "wb", threads=0) as file:
                for block in blocks:
                    file.write(block)
        elif sys.stdout.isatty():  # The file's text must not steer the terminal.
            encoding = "utf-8" if json else reading.encoding
            for block in blocks:
                say(line.decode(encoding, "replace").expandtabs() for line in block.splitlines())
        else:
            sys.stdout.buffer.writelines(blocks)


def evaluate(
    model: Model, data: Sentences, /, *, raw: Flag = False, json: Json = False, reading: Reading = _READING
) -> None:
    """Measure a model on tagged data: in all, for each tag or type, for unknown words, and its commonest confusions.

    Parameters
    ----------
    raw
        Start from the file's raw text, and score the tokens, the sentences and the tags by their offsets.
    """
    with progress("Evaluating"):
        from rosenblatt.jobs.tagger.evaluation import evaluate
        from rosenblatt.jobs.tagger.raw_evaluation import evaluate_raw

        result = evaluate_raw(model, data, reading) if raw else evaluate(model, data, reading)
    say_result(result, json)


def show(model: Model, /, *, top: int = 5, json: Json = False) -> None:
    """Show the strongest features of each tag, and the transitions.

    Parameters
    ----------
    top
        Show this many features for each tag, and twice as many of the strongest and the weakest transitions.
    """
    from rosenblatt.jobs.tagger.showing import show

    say_result(show(model, top), json)


tagger = App(
    name="tagger",
    help="Tag the words of sentences, or cut text into words. Try: rosenblatt tagger train example:english",
)
_COMMANDS: list[Callable[..., None]] = [train, predict, evaluate, show]
for position, command in enumerate(_COMMANDS):
    tagger.command(command, sort_key=position)
