"""Going on from a fitted pipeline, on new rows, with its encoding and its classes."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from rosenblatt.choosing.rows import RowsInMemory
from rosenblatt.choosing.rows_on_disk import RowsOnDisk
from rosenblatt.choosing.sample import encoded
from rosenblatt.choosing.trials import row_weights
from rosenblatt.choosing.windows import Windows
from rosenblatt.errors import InputError, argument, notice
from rosenblatt.estimators import fitted
from rosenblatt.estimators.primal import Perceptron
from rosenblatt.fitting.classifier import Classifier
from rosenblatt.fitting.primal_fit import BLOCK_LIMITS
from rosenblatt.jobs.files import Source
from rosenblatt.jobs.train import in_memory
from rosenblatt.jobs.train.options import DUAL
from rosenblatt.jobs.train.setup import Setup, require_primal_within
from rosenblatt.jobs.train.trained import Trained
from rosenblatt.jobs.train.unseen import Unseen
from rosenblatt.model.model import AnyModel, Model, as_model
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Dataset, Places
from rosenblatt.reading.files import read_like
from rosenblatt.reading.numerals import distinct
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.scratch import scratch_file
from rosenblatt.training.progress import stage
from rosenblatt.wording import counted, quoted

_LIMITS = {"early_stopping": ((False,), "go on in Python, with warm_start")}
_RESUME = argument("resume")
_KEPT = f"does not go with {_RESUME}, which keeps the model's encoding. Leave it out, or train a new model."


def resume(
    earlier: AnyModel, sources: Sequence[Source], options: ReadOptions, setup: Setup, stream: bool, player: bool
) -> Trained:
    resumed = Resumed(as_model(earlier), setup, player)
    classes = resumed.estimator.classes_
    if stream:
        require_primal_within(resumed.estimator.get_params(), BLOCK_LIMITS, "stream")
        with scratch_file() as file:
            on_disk = RowsOnDisk(Windows(file), classes)
            for rows in resumed.read(sources, options):
                block = encoded(rows, resumed.encoder, classes)  # One file may have weights, and another none.
                on_disk.add(block._replace(weights=row_weights(block)), rows.places)
            trained = Trained.surveyed(resumed.train(on_disk), on_disk.blocks, resumed.description)
    else:
        dataset = resumed.whole(sources, options)
        block = encoded(dataset, resumed.encoder, classes)
        trained = in_memory.surveyed(resumed.train(RowsInMemory(block, classes)), dataset, block)
    name = Path(earlier).name if isinstance(earlier, str | os.PathLike) else "a model"
    limit = counted(resumed.estimator.max_iter, "epoch")
    trained.remarks = [f"Went on from {name}, for at most {limit} ({argument('epochs')} sets another limit)"]
    trained.unseen = resumed.unseen
    resumed.unseen.notice()
    return trained


class Resumed:
    """A copy of a model that is to be trained further. It keeps its settings, except where `training` gives one."""

    def __init__(self, model: Model, setup: Setup, player: bool) -> None:
        """`player` asks for a trace where the settings allow one."""
        training = setup.training
        encoder, earlier = model.encoding, fitted.estimator_of(model.classifier)
        if not isinstance(earlier, Perceptron):
            raise InputError(f"{_RESUME} needs the primal form, and this model was trained with {DUAL}.")
        if encoder is None:
            raise InputError(f"{_RESUME} needs a model with an encoder, and this has none. Use partial_fit in Python.")
        self.encoder, self.schema = encoder, model.schema
        trace = setup.trace or (player and not (training.penalty or earlier.penalty))
        self.estimator = copy(earlier).set_params(**training.resumed(earlier.get_params(), trace))
        require_primal_within(self.estimator.get_params(), _LIMITS, "resume")
        for name, value in (asdict(setup.columns) | asdict(setup.encoding)).items():
            if value is not None:
                raise InputError(f"{argument(name)} {_KEPT}")
        if training.scales != bool(encoder.settings.scale) and (training.textbook or training.scale is not None):
            plain = f"{argument('textbook')}, without {argument('scale')},"
            raise InputError(f"{plain if training.scale is None else argument('scale', training.scale)} {_KEPT}")
        if training.intercept is False and np.any(earlier.intercept_):
            raise InputError(
                f"{argument('intercept', False)} does not go with {_RESUME}: the model has learnt an intercept."
            )
        if hasattr(earlier, "temperature_"):
            notice(
                "Further training drops the model's probabilities. To have them, train a new model on all the files."
            )
        self.start = fitted.going_on(earlier)
        same_clock = (self.estimator.update, self.estimator.multiclass) == (earlier.update, earlier.multiclass)
        if not same_clock or "pocket" in (earlier.keep, self.estimator.keep):
            self.start = self.start._replace(resumption=None)  # The average would not carry on, so the kept weights do.
        self.unseen = Unseen()
        self.description: list[str] = []

    def read(self, sources: Sequence[Source], options: ReadOptions) -> Iterator[Dataset]:
        """The blocks of rows whose label is one of the classes. What is new in them is noted in `unseen`."""
        self._check(options)
        options = replace(options, positive=None, weight=options.weight or self.schema.weight)
        classes, empty = set(self.estimator.classes_.tolist()), True
        for block in read_like(sources, self.schema, options, labelled=True, needed=self.encoder.needed):
            self.description = list(dict.fromkeys(self.description + block.description))[:3]
            codes, labels = distinct(block.y)
            known = np.array([label in classes for label in labels])[codes]
            if not known.all():
                self.unseen.labels.add(int((~known).sum()), (label for label in labels if label not in classes))
                block = block.only(known)
            if len(block.y):
                self.unseen.look_at(block.X, self.encoder)
                empty = False
                yield block
        if empty:
            raise InputError(
                f"No row has a label that the model knows: the data has {quoted(self.unseen.labels.values)}, and the "
                f"model {quoted(self.estimator.classes_.tolist())}. Check {argument('label')}, or train a new model."
            )

    def whole(self, sources: Sequence[Source], options: ReadOptions) -> Dataset:
        """All that `read` gives, at once."""
        paths = [path for path in sources if isinstance(path, str)]
        name = paths[0] if paths else "The data"
        limits.check_fits(sum(os.path.getsize(path) for path in paths if os.path.isfile(path)) / 2, name)
        found, size = [], 0
        for block in self.read(sources, options):
            found.append(block)
            size += 12 * block.X.size
            limits.check_fits(size, name)
        rows = [block.X for block in found]
        X = sparse.vstack(rows, format="csr") if sparse.issparse(rows[0]) else pd.concat(rows)
        y = np.concatenate([block.y for block in found]).astype(self.estimator.classes_.dtype)
        weights = [np.ones(len(block.y)) if block.weights is None else block.weights for block in found]
        return Dataset(
            X,
            y,
            Places.joined([block.places for block in found]),
            self.schema,
            self.description,
            weights=np.concatenate(weights),
        )

    def train(self, rows: RowsInMemory | RowsOnDisk) -> Model:
        stage("Training")
        trainer = rows.trainer(self.estimator.get_params(), self.start)
        trainer.train()
        return Model.of(self.schema, self.encoder, Classifier.of(trainer.fit))

    def _check(self, options: ReadOptions) -> None:
        for name, changes in (
            ("features", options.features is not None),
            ("ignore", options.ignore is not None),
            ("keep_case", options.keep_case and not self.schema.keep_case),
            ("positive", options.positive is not None and str(options.positive) != str(self.schema.positive)),
        ):
            if changes:
                raise InputError(f"{argument(name)} {_KEPT}")
