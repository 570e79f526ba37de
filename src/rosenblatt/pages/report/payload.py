"""The data that the page's script draws. Positions are whole numbers from 0 to `SIDE` across a picture."""

import json
from collections.abc import Callable

import numpy as np

from rosenblatt.pages.report.arithmetic import Arithmetic
from rosenblatt.pages.report.markup import Json
from rosenblatt.plot.measures import LearningCurve
from rosenblatt.plot.palette import MAX_LEGEND, colour, marker, marker_width
from rosenblatt.plot.playback import Frame, Playback
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.updates import spread
from rosenblatt.plot.views import Picture, View
from rosenblatt.plot.words import outcome

SIDE = 4000


def as_json(data: Json) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def size(data: Json) -> int:
    return len(as_json(data).encode(errors="replace"))


def scene_data(scene: Scene) -> dict[str, Json]:
    labels = scene.view.labels
    frame = _picture(scene.picture, len(labels)) | {"points": _placed(scene.picture.points, scene.picture)}
    return {"view": _view(scene.view, labels), "frame": frame}


def curve_data(curve: LearningCurve) -> dict[str, Json]:
    loss = np.nan_to_num(curve.loss)
    return {"epochs": curve.epochs.tolist(), "mistakes": curve.mistakes.tolist(), "loss": loss.tolist()}


def player_data(playback: Playback, place: Callable[[int], str], room: int) -> tuple[dict[str, Json], int]:
    """The frames with their arithmetic, thinned until they take at most `room` bytes; and how many are updates."""
    arithmetic, view = Arithmetic(playback.history, place), _view(playback.view, playback.labels)
    start: list[Json] = []
    updates: list[Json] = []
    end: list[Json] = []
    for frame, update in playback.frames():
        data = _frame(frame, playback)
        if update is not None:
            blocks = arithmetic.blocks(update)
            updates.append(data | {"epoch": update.epoch, "blocks": blocks})
        elif frame.number == 0:
            start.append(data | {"blocks": arithmetic.start()})
            view["points"] = _placed(frame.picture.points[: len(playback.labels)], frame.picture)
        else:
            lines = [f"{outcome(playback.history.perceptron)}.", frame.note]
            end.append(data | {"note": "", "blocks": [{"head": "After training", "lines": lines}]})
    if updates and not end:
        blocks.append({"head": "The end", "lines": [f"{outcome(playback.history.perceptron)}."]})
    sizes, chosen = np.array([size(data) for data in updates]), np.arange(len(updates))
    room -= size([view, start, end])
    while len(chosen) > 2 and sizes[chosen].sum() > room:
        chosen = spread(len(updates), max(2, len(chosen) * 9 // 10))
    return {"view": view, "frames": [*start, *(updates[at] for at in chosen), *end]}, len(chosen)


def _view(view: View, labels: np.ndarray) -> dict[str, Json]:
    classes = view.examples.model.classes
    return {
        "side": SIDE,
        "axes": view.axis_names,
        "strips": view.strips if len(classes) <= MAX_LEGEND else None,
        "rowsMove": view.rows_move,
        "numbered": view.is_numbered,
        "label": view.examples.label,
        "names": classes[:MAX_LEGEND],
        "looks": [[colour(own), marker(own)] for own in range(len(classes))],
        "markerWidth": marker_width(len(labels)),
        "labels": labels.tolist(),
    }


def _picture(picture: Picture, rows: int) -> dict[str, Json]:
    return {
        "limits": picture.limits.T.tolist(),
        "wrong": "".join(np.where(picture.wrong[:rows], "1", "0").tolist()),
        "regions": [[own, _lines(rings, picture)] for own, rings in picture.regions.items()],
        "borders": _lines(picture.borders, picture),
    }


def _frame(frame: Frame, playback: Playback) -> dict[str, Json]:
    picture, rows = frame.picture, len(playback.labels)
    data = _picture(picture, rows) | {"title": frame.title, "note": frame.note}
    if playback.view.rows_move:
        data["points"] = _placed(picture.points[:rows], picture)
    if frame.row is not None and frame.point is not None:
        data |= {
            "row": frame.row,
            "label": int(playback.examples.labels[frame.row]),
            "point": _placed(frame.point, picture),
        }
        data |= {"line": _lines(frame.line, picture), "oldLine": _lines(frame.old_line, picture)}
    if frame.old_point is not None:
        data["oldPoint"] = _placed(frame.old_point, picture)
    return data


def _lines(lines: list[np.ndarray], picture: Picture) -> list[list[int]]:
    return [_placed(line, picture) for line in lines]


def _placed(points: np.ndarray, picture: Picture) -> list[int]:
    """x, y, x, y, ..."""
    low, high = picture.limits
    return list(np.rint((points - low) / (high - low) * SIDE).astype(int).ravel().tolist())
