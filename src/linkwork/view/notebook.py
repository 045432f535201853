"""How a result shows itself in a notebook: it plays back, or else plots its first channels."""

import base64
import html
from collections.abc import Sequence

import numpy as np

from linkwork.model.pose import Array
from linkwork.model.results import Result
from linkwork.model.results.catalogue import in_plane
from linkwork.view import lifting, page, plots, server, text
from linkwork.view.drawing import poses
from linkwork.view.drawing.cast import Moment, State
from linkwork.view.survey import Survey

MOST_DRAWN = 20_000  # bodies and joints, summed over the frames: notebooks keep their outputs
MOST_PLOTTED = 6
_POSE = (*(f"R_{axis}" for axis in "xyz"), *(f"theta{part}" for part in range(4)))
_FLAT_POSE = ("R_x", "R_y", "theta")
_REACTION = tuple(f"reaction.{part}_{axis}" for part in ("force", "torque") for axis in "xyz")


def inline(result: Result) -> str:
    caption, shown = repr(result).strip("<>"), ""
    frames = moments(result)
    if result._world and frames and server.available():
        source = html.escape(page.page(frames, result._world._settings.name or "Result"))
        style = "width:100%;height:460px;border:1px solid #dee2e6"
        shown = f'<iframe srcdoc="{source}" style="{style}"></iframe>'
    elif len(result) and (names := result.channels[1 : 1 + MOST_PLOTTED]):
        picture = base64.b64encode(plots.encoded(plots.drawn(result, names, result), "png", 80))
        shown = f'<img alt="Its first channels" src="data:image/png;base64,{picture.decode()}">'
        caption += f". To play it back: {server.INSTALL}" * bool(frames)
    return f"<div>{shown}<p>{text.markup(caption)}</p></div>"


def moments(result: Result) -> list[Moment]:
    """None unless it holds the poses of a body. Shapes and joints are the world's present ones."""
    if result._world is None or not len(result):
        return []
    now, times = Survey(result._world).moment(), result["t"]
    figures, ties, flat = now.cast.figures, now.cast.ties, now.cast.flat
    count = page.frame_count(times[-1] - times[0], now, MOST_DRAWN)
    rows = np.arange(0, len(result), max(1, round((len(result) - 1) / count)))
    rows = np.union1d(rows, len(result) - 1)

    def read(owner: str, quantities: Sequence[str]) -> Array:
        columns = [result._columns.get(f"{owner}.{each}", -1) for each in quantities]
        if -1 in columns:
            return np.full((len(rows), len(columns)), np.nan)
        return result._values[rows[:, None], columns]

    placed = np.repeat(now.poses[None], len(rows), axis=0)
    moving = [index for index, figure in enumerate(figures) if not figure.static]
    for index in moving:
        central = read(figures[index].name, _FLAT_POSE if flat else _POSE)
        central = lifting.poses(central) if flat else central
        placed[:, index] = poses.compose(central, poses.at(-figures[index].centre))
    if np.isnan(placed[:, moving]).all():
        return []
    reactions, states = np.zeros((len(rows), len(ties), 6)), np.tile(now.states, (len(rows), 1))
    breaks = {
        event.joint.name: event.time
        for event in result.events
        if event.kind == "break" and event.joint
    }
    parts = [i for i, name in enumerate(_REACTION) if not flat or in_plane(name)]
    for index, tie in enumerate(ties):
        reactions[:, index, parts] = np.nan_to_num(read(tie.name, [_REACTION[i] for i in parts]))
        if tie.name in breaks:
            states[:, index] = np.where(times[rows] < breaks[tie.name], State.ACTING, State.BROKEN)
        elif reactions[:, index].any():
            states[:, index] = State.ACTING
    return [
        Moment(
            now.cast,
            float(times[row]),
            placed[i],
            now.parent_frames,
            states[i],
            reactions[i],
            now.contacts[:0],
        )
        for i, row in enumerate(rows)
    ]
