"""The loop around the rule: it gives the weights room, tells of progress, and lets Ctrl-C through."""

import numpy as np

from rosenblatt.sequence.lanes import padded
from rosenblatt.sequence.rule import CURSOR, RuleSettings, SentenceRoom, TaggedExamples, visit
from rosenblatt.sequence.weights import TagWeights, Tokens, with_room
from rosenblatt.training import progress

_WORK_OF_A_CALL = 10**8  # tokens times tags squared


def train(
    examples: TaggedExamples, w: TagWeights, settings: RuleSettings, epochs: int, seed: int
) -> tuple[TagWeights, list[int]]:
    """The weights after these epochs, and the number of updates in each."""
    sentences, n_tags = len(examples.order), len(w.transitions) - 1
    scratch = _scratch(examples, n_tags)
    step = max(1, _WORK_OF_A_CALL * sentences // (len(examples.tags) * max(n_tags, 30) ** 2))
    cursor = np.zeros(1, CURSOR)
    cursor["generator"] = seed
    mistakes = []
    for epoch in range(epochs):
        position = cursor["updates"] = 0
        while position < sentences:
            stop = min(position + step, sentences)
            position = visit(examples, position, stop, w, settings, scratch, cursor)
            if position < stop:
                w = with_room(w, len(scratch.x.features))
            progress.report(epoch + position / sentences, epochs)
        mistakes.append(int(cursor["updates"][0]))
        if settings.corrects and not mistakes[-1]:
            break
    return w, mistakes


def _scratch(examples: TaggedExamples, n_tags: int) -> SentenceRoom:
    length = int(np.diff(examples.bounds).max())
    features = int(np.diff(examples.tokens.starts[examples.bounds]).max())
    values = np.empty(features if len(examples.tokens.values) else 0)
    x = Tokens(np.zeros(length + 1, np.int64), np.empty(features, np.int32), values)
    return SentenceRoom(
        x, np.empty((length + 1, padded(n_tags))), np.empty(length, np.int16), np.empty(length, np.int16)
    )
