"""The n-grams that have a feature, and where they are in new texts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.encoding.ngrams import loops
from rosenblatt.encoding.ngrams.batch import Batch, in_batches
from rosenblatt.encoding.ngrams.characters import UNSPACED
from rosenblatt.encoding.ngrams.spans import Spans
from rosenblatt.errors import InputError


class Vocabulary:
    def __init__(self, ngrams: Sequence[str], pieces: int, splitting: int, sizes: Sequence[int]) -> None:
        self._keys, self._words = pd.Index(Spans.of(ngrams, pieces).keys()), len(ngrams) - pieces
        self._splitting, self._sizes = splitting, sizes
        if not self._keys.is_unique:  # Asking also builds the table, before threads share it.
            raise InputError("The model's encoder is damaged (it lists an n-gram twice). Train it again.")

    def _look_up(self, texts: Sequence[str], sizes: Sequence[int]) -> tuple[Batch, np.ndarray]:
        batch = Batch(texts, self._splitting, sizes)
        return batch, self._keys.get_indexer(batch.spans.keys())

    def matrix(self, texts: Sequence[str], rarity: np.ndarray | None, length: float) -> sparse.csr_matrix:
        """A row for each text, with the TF-IDF of each n-gram in it, or without a `rarity` 1."""

        def work(part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            batch, features = self._look_up(texts[part], self._sizes)
            rows = batch.gathered(features, len(self._keys))
            values = np.ones(len(rows.indices))
            if rarity is not None:
                loops.weigh(*rows, rarity, self._words, float(length), values)
            return values, rows.indices.copy(), np.diff(rows.indptr)

        values, indices, lengths = map(np.concatenate, zip(*in_batches(texts, work), strict=True))
        indptr = np.concatenate([[0], np.cumsum(lengths)])
        return sparse.csr_matrix((values, indices, indptr), shape=(len(texts), len(self._keys)))

    def unknown_words(self, texts: Sequence[str]) -> tuple[int, list[str]]:
        """How many texts have a word with no feature of its own, and those words."""

        def work(part: slice) -> tuple[int, list[str]]:
            batch, features = self._look_up(texts[part], ())
            unknown = features[batch.bounds[:-1]] < 0
            return len(np.unique(batch.rows[unknown[batch.words]])), batch.spans.strings(batch.bounds[:-1][unknown])

        found = list(in_batches(texts, work))
        return sum(rows for rows, _ in found), [word for _, words in found for word in words]

    def shares(self, texts: Sequence[str], terms: sparse.csr_matrix) -> Iterator[dict[str, float]]:
        """For each text, its words with their shares of its row of `terms`."""

        def work(part: slice) -> list[dict[str, float]]:
            batch, features = self._look_up(texts[part], self._sizes)
            own, pairs = sparse.csr_array(terms[part]), batch.by_place(features)[0]
            places, found = batch.occurrences(features)
            owners = pd.factorize(batch.rows[places] * len(self._keys) + found)[0]
            shares = _at(own, batch.rows[places], found) / np.bincount(owners)[owners]
            ties = np.abs(_at(own, batch.rows, pairs)) * (pairs >= 0)
            return _by_word(batch, np.bincount(places, shares, len(batch.words)), ties)

        return (row for rows in in_batches(texts, work) for row in rows)


def _at(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0)


def _by_word(batch: Batch, effects: np.ndarray, ties: np.ndarray) -> list[dict[str, float]]:
    """Add up the effects of the places of each word. `ties` is the size of the term of the pair at each place.

    An unspaced script does not show where its words end. Two neighbours count as one word if their pair weighs more
    than the pairs that overlap it: the reason is 不错, "not bad", and not 错, "wrong".
    """
    unspaced = batch.roles == UNSPACED
    ties = np.pad(ties * (unspaced & np.roll(unspaced, -1)), 1)
    joins = (ties[1:-1] > ties[:-2]) & (ties[1:-1] >= ties[2:])
    rows: list[dict[str, float]] = [{} for _ in batch.firsts[1:]]
    spelled, word, total = batch.spelled(), "", 0.0
    for row, number, effect, goes_on in zip(*(each.tolist() for each in (batch.rows, batch.words, effects, joins))):  # noqa: B905
        word, total = word + spelled[number], total + effect
        if not goes_on:
            rows[row][word] = rows[row].get(word, 0.0) + total
            word, total = "", 0.0
    return rows
