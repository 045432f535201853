"""One HTML file that plays moments back, with viser's player inside it."""

import re
from collections.abc import Sequence

from linkwork.view import server, text
from linkwork.view.canvas import Canvas
from linkwork.view.drawing.cast import Moment
from linkwork.view.drawing.framing import rounded
from linkwork.view.drawing.picture import Artist

RATE = 60  # frames for each second of play
MOST_FRAMES = 1800
MOST_DRAWN = 400_000  # bodies and joints, summed over the frames
SHORTEST = 1.0  # [s]; a run that is over sooner is played slowly

# The browser itself refuses to let the page reach any network.
_POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"
_CAPTION = (
    '<div id="caption" style="position:fixed;top:.8em;left:1em;z-index:5;pointer-events:none;'
    'font:13px/1.5 system-ui,sans-serif;color:#495057"><b style="font-size:15px">{}</b><br>{}</div>'
)


def slowdown(duration: float) -> float:
    """The seconds of play for each second of a run."""
    return rounded(4 * SHORTEST / duration) if 0 < duration < SHORTEST else 1.0


def frame_count(duration: float, moment: Moment, most_drawn: int = MOST_DRAWN) -> int:
    """How many frames after the first a run is worth."""
    afforded = max(RATE, most_drawn // (len(moment.poses) + len(moment.states)))
    return max(1, min(round(RATE * duration * slowdown(duration)), MOST_FRAMES, afforded))


def page(moments: Sequence[Moment], title: str) -> str:
    start, end = moments[0].time, moments[-1].time
    slow = slowdown(end - start)
    with server.serving(0) as viser:
        canvas = Canvas(viser, Artist(moments))
        canvas.show(moments[0])
        recording, time = viser.get_scene_serializer(), start
        for moment in moments[1:]:
            recording.insert_sleep((moment.time - time) * slow)
            canvas.show(moment)
            time = moment.time
        player = recording.as_html()
    pace = f", slowed {slow:g} times" * (slow != 1)
    about = f"t = {start:g} to {end:g} s{pace}<br>{text.legend(canvas.artist)}"
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{text.markup(title)}</title>"
    )
    player = re.sub("<title>.*?</title>", lambda _: head, player, count=1)
    before, closing, after = player.rpartition("</body>")
    return before + _CAPTION.format(text.markup(title), about) + closing + after
