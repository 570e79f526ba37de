"""`tagger train`"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from rosenblatt.errors import InputError, argument, notice
from rosenblatt.jobs.files import as_sources, check_outputs
from rosenblatt.jobs.results import Result
from rosenblatt.jobs.tagger.evaluation import TaggerEvaluation, measured
from rosenblatt.jobs.tagger.reading import add_dictionary, as_models_tags, corpus_for, numbers_caveat
from rosenblatt.model.file.model_file import opened_tagger, save
from rosenblatt.sequence.base import SequenceEstimator
from rosenblatt.sequence.corpus.blocks import Tagging, Token
from rosenblatt.sequence.corpus.files import Corpus, Location
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.corpus.selection import Purpose
from rosenblatt.sequence.segmenter import Segmenter
from rosenblatt.sequence.tagger import StructuredPerceptron
from rosenblatt.training import progress
from rosenblatt.wording import counted, quoted, shortened

_OPTION_OF = {"max_iter": "epochs", "random_state": "seed", "probability": "probabilities"}


@dataclass(repr=False)
class TaggerTraining(Result):
    model: SequenceEstimator
    sentences: int
    tokens: int
    untagged: int  # tokens that are not annotated
    origin: str  # where in the file the words and tags are
    test: TaggerEvaluation | None
    output: Location | None

    @property
    def tags(self) -> list[str] | list[str | int]:
        return self.model.classes_ if isinstance(self.model, StructuredPerceptron) else list("BEMS")

    def lines(self) -> list[str]:
        model, unit = self.model, "word" if isinstance(self.model, Segmenter) else "token"
        lines = [f"Read {counted(self.sentences, 'sentence')}, {counted(self.tokens, unit)}; {self.origin}"]
        if self.untagged:
            lines.append(f"Not annotated, and so not learnt: {counted(self.untagged, 'token')}")
        if isinstance(model, StructuredPerceptron):
            scheme = f" that mark spans ({model.scheme_})" if model.scheme_ else ""
            lines.append(f"{counted(len(self.tags), 'tag')}{scheme}: {shortened(list(map(str, self.tags)), 20)}")
        lines += numbers_caveat(model)
        lines.append(
            f"Trained for {counted(model.n_iter_, 'epoch')} with {counted(model.n_updates_, 'update')}; "
            f"{len(model.chain_.features):,} features have a weight"
        )
        if self.test:
            lines += self.test.headline("Test ")
        else:
            lines.append(
                f"To measure it on sentences that it has not seen, give {argument('test')} with a file of them."
            )
        saved = (
            f"Saved to {self.output}"
            if self.output
            else f"The model is not saved: for that, give {argument('output')}."
        )
        return [*lines, saved]

    def _figures(self) -> dict[str, Any]:
        read = {"sentences": self.sentences, "tokens": self.tokens, "tags": self.tags}
        figures = read | {"epochs": self.model.n_iter_, "updates": self.model.n_updates_}
        return figures | {"test": self.test.to_dict()} if self.test else figures


def train(
    sources: Sequence[Location],
    options: CorpusOptions,
    arguments: dict[str, Any],
    *,
    output: Location | None = None,
    test: Location | None = None,
    segment: bool = False,
    resume: Location | None = None,
    dictionary: Location | None = None,
) -> TaggerTraining:
    """`arguments` are the estimator's. A model that is resumed keeps those that are not given."""
    check_outputs([output], as_sources([*sources, *filter(None, [test, dictionary])]))
    model = opened_tagger(resume) if resume else Segmenter() if segment else StructuredPerceptron()
    if segment and not isinstance(model, Segmenter):
        raise InputError(f"{resume} is a tagger, and cannot go on as a segmenter. Leave out {argument('segment')}.")
    if isinstance(model, StructuredPerceptron):
        arguments = {"probability": True} | arguments
    elif arguments.pop("probability", False):
        raise InputError(f"A segmenter has no probabilities. Leave out {argument('probabilities')}.")
    add_dictionary(model, dictionary, options)
    try:
        model.set_params(**arguments).check_arguments()
    except InputError as error:
        raise error.renamed(_OPTION_OF) from None

    purpose = Purpose(segment=segment)
    corpus = corpus_for(model, sources, options, purpose) if resume else Corpus(sources, options, purpose)
    X, y = corpus.whole()
    columns, origin = corpus.first.columns, corpus.first.describe()
    # The test file is read first, so that a fault in it costs no training.
    like_first = corpus.purpose._replace(inputs=corpus.first.inputs, columns=columns)
    test_blocks = None
    if test:
        tested = Corpus([test], corpus.options, like_first)
        test_blocks = list(tested.labelled_blocks())

    progress.stage("Training")
    was_warm = model.warm_start
    _fit(model.set_params(warm_start=True), X, y, corpus.first.source.name, origin)
    model.set_params(warm_start=was_warm)
    if columns:
        model.file_columns_ = columns._asdict()
    if names := corpus.options.tag_names():
        model.file_tags_ = names
    if output:
        save(model, output)
    progress.stage("Testing")
    if test and test != "-" and not tested.first.has_tokens:  # Its texts are to be cut as the model now cuts them.
        test_blocks = list(corpus_for(model, [test], corpus.options, Purpose()).labelled_blocks())
    evaluation = measured(model, test_blocks) if test_blocks else None
    untagged = sum(tags.count(None) for tags in y)
    return TaggerTraining(model, len(X), sum(map(len, X)), untagged, origin, evaluation, output)


def _fit(model: SequenceEstimator, X: list[list[Token]], y: Tagging, name: str, origin: str) -> None:
    is_new = not hasattr(model, "chain_")
    if isinstance(model, StructuredPerceptron):
        tags = set(chain.from_iterable(y)) - {None}
        if not tags or (is_new and len(tags) == 1):
            raise InputError(
                f"{name}: every token has the tag {quoted(tags or ['_'])} ({origin}), so there is nothing to learn. "
                f"Choose another column with {argument('label')}."
            )
        model.fit(X, y if is_new else as_models_tags(model, y))
    elif isinstance(model, Segmenter):
        if is_new and max(map(len, X)) == 1:
            raise InputError(f"{name}: every sentence is one word ({origin}). Put spaces between the words.")
        if all(len(word) == 1 for word in chain.from_iterable(X)):
            notice(
                f"{name}: every word is one character ({origin}). If the characters have tags such as B, M, E and S, "
                f"train without {argument('segment')}."
            )
        model.fit(X)  # type: ignore[arg-type]
