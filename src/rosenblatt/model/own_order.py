"""For functions that promise the scores of a pipeline's own `decision_function`. See `mirroring`."""

from rosenblatt.model.mirroring import mirrored
from rosenblatt.model.model import AnyModel, Model, as_model


def in_own_order(model: AnyModel) -> Model:
    """`as_model`, but a pipeline keeps the order of its `classes_`."""
    found, own = as_model(model), getattr(model, "classes_", None)
    if own is None or own[0] == found.classifier.classes[0]:
        return found
    return Model.of(found.schema, found.encoding, mirrored(found.classifier))
