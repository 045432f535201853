"""Colours, as sRGB numbers from 0 to 1."""

from collections.abc import Sequence

from linkwork.model import reports

Color = tuple[float, float, float]


def _rgb(code: str) -> Color:
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


def css(color: Color) -> str:
    return "#" + bytes(round(255 * part) for part in color).hex()


BODIES = [_rgb(code) for code in ("3f7fc4", "35a79c", "8a9bb4", "5d62b5", "6fb1dc", "6aa86b")]
STATIC, METAL, SPRING = _rgb("aab0b8"), _rgb("3b414b"), _rgb("7c8591")
AXES = (_rgb("d9423b"), _rgb("3aa545"), _rgb("2f5fe0"))
LIMIT, FORCE, TORQUE = _rgb("f2c029"), _rgb("f07818"), _rgb("a040c8")
CONTACT, BROKEN = _rgb("10b981"), _rgb("e0142c")


def stated(color: str | Sequence[float] | None) -> tuple[Color | None, float]:
    """A shape's colour, if it has one, and how opaque that is."""
    if isinstance(color, str):
        from matplotlib.colors import to_rgba

        try:
            color = to_rgba(color.strip().lower())
        except ValueError:
            reports.warn(f"The colour {color!r} is not known. Use a CSS name, or '#rrggbb'.")
            color = None
    if color is None:
        return None, 1.0
    red, green, blue, alpha = (*color, 1.0)[:4]
    return (red, green, blue), alpha
