"""Draw the animation that the README shows: python examples/learning_gif.py [FILE.gif]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from rosenblatt import Perceptron, plot

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs" / "images" / "learning.gif"

# Points on either side of a line, with a gap between them, so that the perceptron is sure to converge.
points = np.random.default_rng(12).uniform(-3, 3, size=(50, 2)).round(1)
side = points @ [0.6, 0.8] - 0.5
apart = np.abs(side) > 0.3
X, y = pd.DataFrame(points[apart], columns=["x1", "x2"]), np.where(side[apart] > 0, "yes", "no")

model = Perceptron(shuffle=False, trace=True).fit(X, y)
plot.animate(model, X, y).save(path, writer="pillow", dpi=90)
