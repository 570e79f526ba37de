import numpy as np
import pandas as pd
import pytest

import rosenblatt
from rosenblatt.model.model import as_model


@pytest.fixture(scope="session")
def months():
    """Tables in which one column decides, with so much noise that the best model is right 83 times in 100."""

    def month(rows, column, seed):
        generator = np.random.default_rng(seed)
        table = pd.DataFrame(generator.normal(size=(rows, 3)), columns=list("abc"))
        table["shop"] = generator.choice(list("pqrs"), rows)
        return table.assign(y=np.where(3 * table[column] + generator.logistic(size=rows) > 0, "yes", "no"))

    return month


@pytest.fixture(scope="session")
def trained():
    return lambda table, **options: as_model(rosenblatt.train(table, **options).model)


@pytest.fixture(scope="session")
def accuracy():
    """By the table's path, and not by that of single records."""

    def measure(model, table, label="y"):
        predicted = rosenblatt.predict(model, table.drop(columns=label))["prediction"]
        return float((predicted.to_numpy() == table[label].to_numpy()).mean())

    return measure


@pytest.fixture(scope="session")
def mixed():
    """Records with a number, a category, a text, gaps and three classes."""
    generator, stream = np.random.default_rng(0), []
    words = {"a": ["cold", "late", "rude"], "b": ["tasty", "quick", "très"], "c": ["好吃", "cheap", "large"]}
    for row in range(700):
        label = "abc"[generator.integers(3)]
        text = [*generator.choice(words[label if row % 9 else "a"], 2), f"w{generator.integers(300)}", "and", "so!"]
        record = {"size": generator.normal("abc".index(label)), "shop": f"s{generator.integers(8)}"}
        record["text"] = " ".join(generator.permutation(text))
        stream.append(({key: value for key, value in record.items() if generator.random() > 0.1}, label))
    return stream
