"""Makes sure that each shape of a robot which asks to collide can."""

from dataclasses import replace

from linkwork.errors import ModelError
from linkwork.formats.robots.description import Robot


def review(robot: Robot) -> None:
    """A mesh that is flat or unreadable is kept for display, with a note."""
    owners = [(link.source, link.shapes, link.kind == "static") for link in robot.links]
    for source, shapes, static in (*owners, (robot.source, robot.scenery, True)):
        for index, shape in enumerate(shapes):
            try:
                if shape.collide:
                    shape._core_on(static)
            except ModelError as error:
                shapes[index] = replace(shape, collide=False)
                robot.notes.physics(source, f"a shape does not collide: {str(error).rstrip('.')}")
