"""A column of text in a model that learns."""

from array import array
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.compiled import for_these_types
from rosenblatt.encoding.frames import as_text
from rosenblatt.encoding.ngrams.characters import as_codes, folded, table_for
from rosenblatt.encoding.ngrams.spans import Spans
from rosenblatt.encoding.plan import Plan
from rosenblatt.encoding.text import TextPlan
from rosenblatt.model.learning.columns import GrowingColumn, Row, Slots
from rosenblatt.model.learning.ngram_loops import NGRAM, TABLE, add_missing, build_index, look_up, room_for
from rosenblatt.model.learning.state import PRIOR, lengthened
from rosenblatt.reading.values import ValueRule

_ONE = array("d", [1.0])


class Texts(GrowingColumn):
    """With TF-IDF, rarities stay as they were in training, since the weights were learnt with them."""

    def __init__(self, plan: TextPlan, slots: list[int], rule: ValueRule) -> None:
        known = len(plan.values)
        super().__init__(replace(plan, values=[], pieces=0, counts=[], weighed=plan.is_weighed), slots[known:], rule)
        self._table = np.zeros(1, TABLE)
        own = self._table[0]
        own["shortest"], own["longest"] = plan.sizes or (0, 0)
        own["rows"], own["unknown"] = plan.rows, slots[known] if plan.marks_unknown else 0
        if plan.is_weighed:
            own["length"] = plan.length
        ngrams = np.zeros(known, NGRAM)
        ngrams["slot"], ngrams["count"] = slots[:known], plan.counts or 0
        self._take(ngrams, Spans.of(plan.values, plan.pieces))
        self._make_room(0)
        codes = as_codes("")
        self._roles = table_for(codes, plan.splitting)
        self._look_up = for_these_types(look_up, codes, self._roles, *self._arrays(), self._found, self._values)
        self._add_missing = for_these_types(add_missing, *self._arrays(), self._letters, self._found)

    def prior(self, classes: int) -> float:
        """With TF-IDF a text has a fixed length. The more classes share it, the larger their weights must be."""
        return PRIOR * classes / 2 / self.plan.length**2 if self.plan.weighed else PRIOR

    def _take(self, ngrams: np.ndarray, spans: Spans) -> None:
        self._letters, ngrams["start"], ngrams["length"], ngrams["is_piece"] = spans
        self._ngrams = ngrams
        self._table["ngrams"], self._table["letters"] = len(ngrams), len(self._letters)
        self._reserve(0, 0)

    def _reserve(self, ngrams: int, letters: int) -> None:
        """Make room for half as much again as there is and is to come. The index is at most half full."""
        count, length = (int(self._table[name][0]) for name in ("ngrams", "letters"))
        self._spare = [ngrams + (count + ngrams) // 2, letters + (length + letters) // 2]
        self._ngrams = lengthened(self._ngrams[:count], self._spare[0])
        self._letters = lengthened(self._letters[:length], self._spare[1])
        self._index = np.zeros(2 << len(self._ngrams).bit_length(), np.int32)
        build_index(self._ngrams[:count], self._letters, self._index)

    def _make_room(self, characters: int) -> None:
        """For the features of a text of this length."""
        most = (characters + 2) * (2 + 2 * max(self.plan.sizes, default=0))
        self._characters, self._work = characters, np.zeros(room_for(characters), np.int64)
        self._found, self._values = array("i", [0]) * most, array("d", [0]) * most
        self._missing = np.zeros(most, NGRAM)

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self._work, self._table, self._index, self._ngrams, self._missing

    def add(self, cell: Any, row: Row) -> None:
        text = as_text(cell, self.rule)
        if text.isascii():
            codes = as_codes(text)
        else:
            codes = as_codes(folded([text], self.plan.splitting)[0])
            if not self._roles.take(codes).all():
                table_for(codes, self.plan.splitting)
        if len(codes) > self._characters:
            self._make_room(len(codes) * 3 // 2)
        found, missing, letters = self._look_up(codes, self._roles, *self._arrays(), self._found, self._values)
        row.slots += self._found[:found]
        row.values += self._values[:found]
        if missing:
            row.news.append((self, (missing, letters)))

    def gain(self, cell: Any, slots: Slots, row: Row) -> bool:
        """It is of the text that was added last."""
        missing, letters = cell
        if missing > self._spare[0] or letters > self._spare[1]:
            self._reserve(missing, letters)
        self._spare[0] -= missing
        self._spare[1] -= letters
        free = slots.take(missing)
        added = self._add_missing(*self._arrays(), self._letters, free)
        if added < missing:  # The text repeats some of them.
            slots.give_back(free[added:])
            del free[added:]
        slots.claim(self, free)
        row.slots += free
        row.values += _ONE * added
        return not (self.plan.weighed or self.plan.marks_unknown)

    def _known(self) -> tuple[np.ndarray, Spans]:
        ngrams = self._ngrams[: self._table["ngrams"][0]]
        return ngrams, Spans(
            self._letters, ngrams["start"].copy(), ngrams["length"].astype(np.int64), ngrams["is_piece"]
        )

    def keep(self, kept: np.ndarray) -> bool:
        ngrams, spans = self._known()
        chosen = np.flatnonzero(kept[ngrams["slot"]])
        self._take(ngrams[chosen], spans.copied(chosen))
        self._make_room(0)
        return bool(len(chosen))

    def settled(self, scaling: np.void, uses: np.ndarray) -> tuple[Plan, list[int]]:
        ngrams, spans = self._known()
        order = np.argsort(spans.pieces, kind="stable")
        slots = ngrams["slot"][order]
        counts = ngrams["count"][order] if self.plan.weighed else uses[slots]
        found = {"values": spans.strings(order), "pieces": int(spans.pieces.sum()), "counts": counts.tolist()}
        return replace(self.plan, **found, rows=int(counts.max(initial=self.plan.rows))), slots.tolist() + self.slots
