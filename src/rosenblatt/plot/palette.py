"""A colour and a marker for each class. The colours, from Okabe and Ito and from Tol, suit colour-blind readers."""

_COLOURS = [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#8a8a8a",
    "#aa4499",
    "#999933",
    "#44aa99",
]
_MARKERS = ["o", "^", "s", "D", "v", "P", "X", "<", ">", "p"]

NEGATIVE, POSITIVE = _COLOURS[:2]
INK, FAINT = "#1c2128", "#59636e"
MAX_LEGEND = 20  # classes


def colour(class_number: int) -> str:
    return _COLOURS[class_number % len(_COLOURS)]


def marker(class_number: int) -> str:
    """Each round of the colours shifts the markers by one, so that 100 classes all differ."""
    return _MARKERS[(class_number + class_number // len(_COLOURS)) % len(_MARKERS)]


def marker_width(rows: int) -> float:
    """In points: the more rows, the smaller."""
    return 9.0 if rows <= 30 else 6.5 if rows <= 200 else 5.0 if rows <= 700 else 3.8
