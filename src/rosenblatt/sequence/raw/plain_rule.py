"""Where tokens and sentences end if nothing has been learnt.

A model that learns to cut text has this rule's answer for a feature, and so only learns where its corpus differs.
Stored models depend on that answer: what the patterns match must not change.
"""

import re

import numpy as np

from rosenblatt.sequence.features.hashing import code_points
from rosenblatt.sequence.raw.characters import text_of

# Scripts that put no spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, kana, Han and Yi.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf\u2e80-\u312f\u3190-\ua4cf\uf900-\ufaff"
    "\uff66-\uff9f\U0001b000-\U0001b2ff\U00020000-\U0003ffff"
)
_UNSPACED_EDGES = (code_points(UNSPACED).reshape(-1, 3)[:, ::2] + [0, 1]).ravel()  # of its ranges
LETTER = rf"[^\W\d_{UNSPACED}]"  # of a script with spaces
LETTER_OR_DIGIT = rf"[^\W_{UNSPACED}]"

_TOKEN = re.compile(
    rf"""
    [{UNSPACED}]+                                               # Each of these is a token: see `token_starts`.
    | (?:https?://|www\.)[!-~]*[A-Za-z0-9/]                       # an address on the web
    | [A-Za-z0-9][A-Za-z0-9._+-]{{0,63}}+@[A-Za-z0-9.-]{{0,252}}[A-Za-z0-9]
    | (?:{LETTER}\.){{2,}} | [A-HJ-Z][b-df-hj-np-tv-xz]{{0,2}}\.(?!\.)   # U.S., J. and Mrs.
    | [\#@]?{LETTER_OR_DIGIT}+ (?: (?: ['’_&\u00ad-] | \.(?![A-Z]) | (?<=\d)[,:/](?=\d) ) {LETTER_OR_DIGIT}+ )*
    | [.!?]+ | -+ | .
    """,
    re.VERBOSE | re.DOTALL,
)
_FULL_STOPS = ".!?…։؟۔।॥።፧။។"
_WIDE_FULL_STOPS = frozenset("。！？｡")  # No space follows these.
_CLOSERS = frozenset(")]}\"'”’»」』）】》")


def token_starts(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Whether a token starts at each character, which is given by its first code point, of stretches without spaces."""
    spaced = np.insert(codes, bounds[1:], ord(" "))
    starts = np.zeros(len(spaced) + 1, bool)
    starts[0] = True
    starts[np.fromiter(map(len, _TOKEN.findall(text_of(spaced))), np.int64).cumsum()] = True
    is_unspaced = np.searchsorted(_UNSPACED_EDGES, codes, "right") % 2 == 1
    return np.delete(starts[:-1], bounds[1:] + np.arange(len(bounds) - 1)) | is_unspaced


def in_addresses(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Whether each character's token has a / or an @. A hyphen in one is unlike that in a word."""
    tokens = starts.cumsum()
    is_address = np.zeros(len(codes) + 1, bool)
    is_address[tokens[(codes == ord("/")) | (codes == ord("@"))]] = True
    return is_address[tokens]


def inside_runs(text: str) -> np.ndarray:
    """Whether each offset, up to the text's length, lies between two letters or digits of a script with spaces."""
    codes = code_points(text)
    distinct = np.unique(codes)
    is_letter = np.zeros(len(text) + 2, bool)
    is_letter[1:-1] = np.isin(codes, code_points("".join(re.findall(LETTER_OR_DIGIT, text_of(distinct)))))
    return is_letter[:-1] & is_letter[1:]


def sentence_ends(tokens: list[str], spaced: np.ndarray) -> np.ndarray:
    """Whether a sentence ends with each token, given whether a space follows each.

    It ends after a full stop and any closing signs that touch it, unless a small letter comes next.
    """
    stops = {token for token in set(tokens) if token in _WIDE_FULL_STOPS or not token.strip(_FULL_STOPS)}
    ends, last = np.zeros(len(tokens), bool), -1
    for stop in np.flatnonzero(np.fromiter(map(stops.__contains__, tokens), bool, len(tokens))).tolist():
        if stop > last:
            last = stop
            while (
                last + 1 < len(tokens)
                and not spaced[last]
                and (tokens[last + 1] in _CLOSERS or tokens[last + 1] in stops)
            ):
                last += 1
            goes_on = last + 1 < len(tokens) and tokens[last + 1][0].islower()
            ends[last] = tokens[stop] in _WIDE_FULL_STOPS or (spaced[last] and not goes_on)
    return ends
