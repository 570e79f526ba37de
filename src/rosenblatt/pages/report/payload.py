"""The data that the page's script draws. Positions are whole numbers from 0 to `SIDE` across a picture."""

import numpy as np

from rosenblatt.pages.rendering import Json, size_in_page
from rosenblatt.pages.report.accuracy import AccuracySection
from rosenblatt.pages.report.arithmetic import Arithmetic
from rosenblatt.plot.learnt import DrawnCurve, LearningCurve
from rosenblatt.plot.palette import MAX_LEGEND, colour, marker, marker_width
from rosenblatt.plot.playback import Frame, Playback
from rosenblatt.plot.scene import Scene
from rosenblatt.plot.updates import spread
from rosenblatt.plot.views import Picture, View
from rosenblatt.plot.words import outcome, shortened

SIDE = 4000


def scene_data(scene: Scene, names_rows: bool) -> Json:
    rows = _drawing_order(scene.view, len(scene.view.labels), names_rows)
    frame = _picture(scene.picture, rows) | {"points": _placed(scene.picture.points[rows], scene.picture)}
    return {"view": _view(scene.view, rows, names_rows), "frame": frame}


def _drawing_order(view: View, count: int, names_rows: bool) -> np.ndarray:
    """In the order of the file, the labels of the points would be the file's column of labels."""
    if names_rows:
        return np.arange(count)
    features = view.features[:count]
    return np.lexsort((features @ np.random.default_rng(0).normal(size=features.shape[1]), view.labels[:count]))


def curve_data(curve: LearningCurve) -> dict[str, Json]:
    loss = np.nan_to_num(curve.loss)
    return {"epochs": curve.epochs.tolist(), "mistakes": curve.mistakes.tolist(), "loss": loss.tolist()}


def curves_data(curves: list[DrawnCurve]) -> Json:
    found: list[Json] = []
    for curve in curves:
        places, ticks = curve.axis()
        found.append(
            {
                "name": shortened(curve.column),
                "values": places.tolist(),
                "ticks": ticks,
                "scores": curve.scores.tolist(),
            }
        )
    return found


def accuracy_data(section: AccuracySection) -> Json:
    calibration, threshold = section.calibration, section.threshold
    return {
        "calibration": calibration and {"names": calibration.names, "points": calibration.points},
        "threshold": threshold and {"own": threshold.own, "texts": threshold.texts},
    }


def player_data(playback: Playback, arithmetic: Arithmetic, room: int) -> tuple[dict[str, Json], int]:
    """The frames with their arithmetic, thinned until they take at most `room` bytes; and how many are updates."""
    rows = _drawing_order(playback.view, len(playback.labels), arithmetic.shows_values)
    view = _view(playback.view, rows, arithmetic.shows_values)
    start: list[Json] = []
    updates: list[Json] = []
    end: list[Json] = []
    for frame, update in playback.frames():
        data = _frame(frame, playback, rows)
        if update is not None:
            blocks = arithmetic.blocks(update)
            row = update.row if arithmetic.shows_values else None
            updates.append(data | {"epoch": update.epoch, "row": row, "blocks": blocks})
        elif frame.number == 0:
            start.append(data | {"blocks": arithmetic.start()})
            view["points"] = _placed(frame.picture.points[rows], frame.picture)
        else:
            lines = [f"{outcome(playback.history.classifier)}.", frame.note]
            end.append(data | {"note": "", "blocks": [{"head": "After training", "lines": lines}]})
    if updates and not end:
        blocks.append({"head": "The end", "lines": [f"{outcome(playback.history.classifier)}."]})
    sizes, chosen = np.array([size_in_page(data) for data in updates]), np.arange(len(updates))
    room -= size_in_page([view, start, end])
    while len(chosen) > 2 and sizes[chosen].sum() > room:
        chosen = spread(len(updates), max(2, len(chosen) * 9 // 10))
    return {"view": view, "frames": [*start, *(updates[at] for at in chosen), *end]}, len(chosen)


def _view(view: View, rows: np.ndarray, names_rows: bool) -> dict[str, Json]:
    classes = view.examples.class_names
    return {
        "side": SIDE,
        "axes": view.axis_names,
        "strips": view.strips if len(classes) <= MAX_LEGEND else None,
        "rowsMove": view.rows_move,
        "numbered": view.is_numbered and names_rows,
        "label": view.examples.label,
        "names": classes[:MAX_LEGEND],
        "looks": [[colour(own), marker(own)] for own in range(len(classes))],
        "markerWidth": marker_width(len(rows)),
        "labels": view.labels[rows].tolist(),
    }


def _picture(picture: Picture, rows: np.ndarray) -> dict[str, Json]:
    return {
        "limits": picture.limits.T.tolist(),
        "wrong": "".join(np.where(picture.wrong[rows], "1", "0").tolist()),
        "regions": [[own, _lines(rings, picture)] for own, rings in picture.regions.items()],
        "borders": _lines(picture.borders, picture),
    }


def _frame(frame: Frame, playback: Playback, rows: np.ndarray) -> dict[str, Json]:
    picture = frame.picture
    data = _picture(picture, rows) | {"title": frame.title, "note": frame.note}
    if playback.view.rows_move:
        data["points"] = _placed(picture.points[rows], picture)
    if frame.row is not None and frame.point is not None:
        data |= {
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
