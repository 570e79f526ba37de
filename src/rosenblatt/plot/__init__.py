"""Pictures of a perceptron: its boundary, its learning curve, its weights, and an animation of its updates."""

from rosenblatt.plot.animation import animate
from rosenblatt.plot.figures import boundary, learning_curve, weights

__all__ = ["animate", "boundary", "learning_curve", "weights"]
