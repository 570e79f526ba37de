"""A tagger's way from raw text to sentences of tokens, which it learns from its corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from rosenblatt.sequence.chain import Chain
from rosenblatt.sequence.features.hashing import code_points
from rosenblatt.sequence.features.lexicon import Lexicon
from rosenblatt.sequence.features.templates import SENTENCE_ENDS, TRIGRAMS
from rosenblatt.sequence.learning import Schedule, learn
from rosenblatt.sequence.raw import plain_rule
from rosenblatt.sequence.raw.characters import SPACES, STRETCH, text_of
from rosenblatt.sequence.raw.running_text import CLITIC, RunningText, running_text, words_of
from rosenblatt.sequence.raw.words import WordCutter
from rosenblatt.sequence.schemes import States
from rosenblatt.sequence.sentences import Sentences, bounds_of

ENDING = States(None, ["goes on", "ends"])
# By what the plain rule says, and by whether a space follows.
_CUES = np.array(["touches", "goes on", "ends", "ends"], object)
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")
_CUT = "\uffff"  # a noncharacter
_SPACED_CLITIC = re.compile(rf"({_CUT}\w+) ({_CUT}{CLITIC})(?!\w)")
_APOSTROPHE = re.compile(rf"\w{_CUT}?'{_CUT}?\w")
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 10
_VISITS = 1_500_000  # of characters, which between those limits decides the epochs
_LONGEST_LINE = 200  # tokens. In training a longer one is visited in parts, since a visit makes at most one update.


class SplitText(NamedTuple):
    """Token t is text[starts[t]:ends[t]], in the joined texts."""

    sentences: Sentences[str]
    starts: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True, eq=False)
class Splitter:
    """It never changes. Where it has learnt nothing, it follows the plain rule."""

    cutter: WordCutter = field(default_factory=WordCutter)
    ender: Chain | None = None  # tags each token of a line with whether it ends a sentence
    contractions: dict[str, list[str]] = field(default_factory=dict)  # such as "du": ["de", "le"]

    def learn(self, sentences: Sequence[Sequence[Any]], schedule: Schedule) -> Self:
        running = running_text(sentences, "likely")
        if not len(tokens := running.tokens()):
            return self
        corrects = schedule.corrects and self.ender is not None
        schedule = Schedule(_MOST_EPOCHS, "average", "auto", 0.125, 1.0, True, schedule.seed, corrects)
        stretches, cuts = _stretches(running)
        epochs = min(max(_VISITS // int(cuts[-1]), _FEWEST_EPOCHS), _MOST_EPOCHS)
        cutter, _ = self.cutter.learn(stretches, cuts, schedule._replace(epochs=epochs), more_templates=TRIGRAMS)

        starts, ends = running.starts[tokens], running.ends[tokens]
        lines = _lines(running.text, starts, ends, np.empty(0, np.int64))
        last = np.isin(ends, running.ends[running.bounds[1:] - 1])
        parts = np.union1d(lines.bounds, np.flatnonzero(last)[:: max(1, _LONGEST_LINE * last.sum() // len(last))] + 1)
        start = self.ender or Chain.following(SENTENCE_ENDS, Lexicon(), ENDING, {"touches": "goes on"})
        cued = _cued(lines._replace(bounds=parts), starts, ends)
        ender = learn(start, cued, ENDING, last.astype(np.int16), schedule._replace(epochs=min(epochs, 5))).chain
        return type(self)(cutter, ender, self.contractions | _usual_contractions(sentences))

    def split(
        self,
        texts: list[str],
        starts: np.ndarray | None = None,
        spans: Sequence[tuple[int, int]] = (),
        threads: int = 1,
    ) -> SplitText:
        """The sentences of some texts. A line break always ends one.

        `starts` are those of `cutter`, if they are at hand. Each of the `spans` starts and ends with a token, and lies
        in one sentence.
        """
        whole = "".join(texts)
        starts = np.append(self.cutter.starts(texts, threads) if starts is None else starts, SPACES)
        edges = np.array(spans, np.int64).reshape(-1, 2)
        starts[edges] = np.maximum(starts[edges], STRETCH)
        cuts = np.flatnonzero(starts >= STRETCH)
        is_token = starts[cuts[:-1]] == STRETCH
        firsts, ends = cuts[:-1][is_token], cuts[1:][is_token]
        lines = _lines(whole, firsts, ends, bounds_of(texts))
        if self.ender is None:
            last = plain_rule.sentence_ends(lines.tokens, _spaced(firsts, ends))
        else:
            last = self.ender.best_states(_cued(lines, firsts, ends), threads) == 1
        last[lines.bounds[1:] - 1] = True
        for first, stop in np.searchsorted(firsts, edges).tolist():
            last[first : stop - 1] = False
        return SplitText(lines._replace(bounds=np.append(0, np.flatnonzero(last) + 1)), firsts, ends)

    def to_plain(self) -> dict[str, Any]:
        chains = {"cutter": self.cutter.chain, "ender": self.ender}
        return {name: each.to_plain() for name, each in chains.items() if each} | {"contractions": self.contractions}

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> Self:
        cutter, ender = (Chain.from_plain(stored[name]) if name in stored else None for name in ("cutter", "ender"))
        return cls(WordCutter(cutter), ender, stored["contractions"])


def _stretches(running: RunningText) -> tuple[list[str], np.ndarray]:
    """The stretches between spaces and sentence ends, and their cuts. One that is common gets only a few copies."""
    starts, ends = np.unique(running.starts), running.ends[running.bounds[1:] - 1]
    signs = np.repeat([ord(" "), ord(_CUT)], [len(ends), len(starts)])
    marked = text_of(np.insert(code_points(running.text), np.append(ends, starts), signs))
    counts = Counter(marked.split())
    # People write didn't and didn’t, also where a corpus has only "did n't".
    counts.update(map("".join, _SPACED_CLITIC.findall(marked)))
    curly = {stretch.replace("'", "’"): times for stretch, times in counts.items() if _APOSTROPHE.search(stretch)}
    counts.update({stretch: times for stretch, times in curly.items() if stretch not in counts})
    stretches = [stretch.split(_CUT) for stretch, times in counts.items() for _ in range(times.bit_length())]
    return list(map("".join, stretches)), bounds_of(list(chain.from_iterable(stretches)))


def _lines(text: str, starts: np.ndarray, ends: np.ndarray, breaks: np.ndarray) -> Sentences[str]:
    """The tokens of each line that has any. A line also ends at the offsets `breaks`."""
    tokens = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    found = np.fromiter((match.start() for match in _LINE_BREAK.finditer(text)), np.int64)
    return Sentences(tokens, np.union1d(np.searchsorted(starts, np.append(found, breaks)), [0, len(tokens)]))


def _spaced(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.append(starts[1:], -1)[: len(ends)] != ends


def _cued(lines: Sentences[str], starts: np.ndarray, ends: np.ndarray) -> Sentences[tuple[str, str]]:
    spaced = _spaced(starts, ends)
    by_rule = plain_rule.sentence_ends(lines.tokens, spaced)
    by_rule[lines.bounds[1:] - 1] = True
    return Sentences(list(zip(lines.tokens, _CUES[spaced + 2 * by_rule].tolist(), strict=True)), lines.bounds)


def _usual_contractions(sentences: Iterable[Sequence[Any]]) -> dict[str, list[str]]:
    """The tokens that stand for several words more often than for one, each with its commonest words."""
    readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in sentences:
        for first, (size, form) in (getattr(sentence, "contractions", None) or {}).items():
            readings[form][tuple(words_of(sentence)[first : first + size])] += 1
    alone = Counter(chain.from_iterable(map(words_of, sentences))) if readings else Counter()
    return {form: list(found.most_common(1)[0][0]) for form, found in readings.items() if found.total() > alone[form]}
