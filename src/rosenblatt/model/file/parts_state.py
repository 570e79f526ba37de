"""The parts of a model of rows as the header and the arrays of a file, and back."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from rosenblatt.errors import InputError
from rosenblatt.model.file import archive, estimator_state, table_state
from rosenblatt.model.file.archive import Arrays, Contents, Location
from rosenblatt.model.file.entries import FAULTS, prefixed, require, take_part, typed
from rosenblatt.model.file.upgrade import up_to_date
from rosenblatt.model.parts import Parts, implied_schema, is_described_by, learnt_schema

Restored = TypeVar("Restored")


def store(parts: Parts | None) -> Contents:
    """None is a model that has seen nothing."""
    header: dict[str, Any] = dict.fromkeys(["perceptron", "encoder", "schema", "learning"])
    if parts is None:
        return header, {}
    header["perceptron"], own = estimator_state.store(parts.classifier)
    arrays = prefixed("perceptron", own)
    if parts.encoding is not None:
        header["encoder"], own = parts.encoding.to_state()
        arrays |= prefixed("encoder", own)
    if schema := learnt_schema(parts):
        header["schema"] = schema.to_json()
    if "_learning" in parts.classifier.attributes:
        header["learning"], own = parts.classifier.attributes["_learning"]
        arrays |= prefixed("learning", own)
    return header, arrays


def restore(header: dict[str, Any], arrays: Arrays) -> Parts | None:
    """A fault raises one of `entries.FAULTS`."""
    arrays = dict(arrays)
    if header["perceptron"] is None:
        require(not arrays and header["encoder"] is None, "perceptron")
        return None
    own = {part: take_part(arrays, part) for part in ("perceptron", "encoder")}
    learning = typed(header, "learning", dict[str, Any] | None)
    classifier = estimator_state.restore(header["perceptron"], own["perceptron"], learning is not None)
    if learning is not None:
        kept = {"_learning": (learning, take_part(arrays, "learning"))}
        classifier = replace(classifier, attributes=classifier.attributes | kept)
    encoding = None
    if header["encoder"] is not None:
        encoding = table_state.restore_encoding(header["encoder"], own["encoder"])
        require(encoding.n_features == classifier.attributes["n_features_in_"], "n_features")
    if unused := [*arrays, *prefixed("perceptron", own["perceptron"]), *prefixed("encoder", own["encoder"])]:
        raise ValueError(f"the entry {unused[0]} belongs to nothing")
    schema = implied_schema(encoding, classifier)
    if header["schema"] is not None:
        schema = table_state.restore_schema(vars(schema) | header["schema"])
        require(is_described_by(schema, encoding, classifier), "schema")
    return Parts(schema, encoding, classifier)


def packed(stored: Callable[[], Contents], restored: Callable[..., object] = restore) -> tuple[bytes, Arrays]:
    """The header as bytes, and the arrays. A model that would not load again must not replace a good file."""
    try:
        header, arrays = stored()
        text = archive.pack(header, arrays)
        restored(json.loads(text), dict(arrays))
    except FAULTS as error:
        raise InputError(f"The model cannot be saved: {str(error).removesuffix('.')}.") from None
    return text, arrays


def unpacked(where: Location, contents: Contents, restored: Callable[[dict[str, Any], Arrays], Restored]) -> Restored:
    """What `restored` makes of the contents of a file of any format. Every model is opened through here."""
    try:
        json.dumps(contents[0], allow_nan=False)  # Python's parser lets NaN and infinity in.
        return restored(*up_to_date(*contents))
    except FAULTS as error:
        raise archive.damaged(where, error) from None


def read(path: Location) -> Parts | None:
    contents = archive.read(path)
    if "sequence" in contents[0]:
        raise InputError(
            f"{path} is a model of sentences. Use it with `rosenblatt tagger` predict, evaluate, show or train, or "
            "with `rosenblatt.load`."
        )
    return unpacked(path, contents, restore)
