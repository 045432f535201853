"""Names from a model stay text, and the words that both pages show."""

import html

from linkwork.model.checks import printable
from linkwork.view.drawing import colors
from linkwork.view.drawing.picture import Artist


def markup(text: str) -> str:
    """HTML that shows the text."""
    return html.escape(printable(text))


def legend(artist: Artist) -> str:
    """HTML that gives the scale of the grid and of the arrows."""
    force, torque = artist.arrow_loads
    entries = [f"One square: {artist.square:g} m"]
    for color, load, unit in ((colors.FORCE, force, "N"), (colors.TORQUE, torque, "N m")):
        if load:
            arrow = f'<b style="color:{colors.css(color)}">&#10230;</b>'
            entries.append(f"{arrow} {load:.3g} {unit}")
    return " &ensp; ".join(entries)
