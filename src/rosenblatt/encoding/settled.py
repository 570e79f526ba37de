"""The old place of `Encoding`, until nothing imports it."""

from rosenblatt.encoding.encoding import Encoding

__all__ = ["Encoding"]
