"""Reads a mesh file for its looks: a solid for each of its colours."""

from collections import defaultdict
from typing import Any

import numpy as np

from linkwork.model import reports
from linkwork.model.bodies.shapes import Mesh
from linkwork.view.drawing.colors import Color
from linkwork.view.drawing.solids import Solid


def painted(mesh: Mesh) -> list[tuple[Solid, Color | None]]:
    """Nothing, after a warning, if the file cannot be read."""
    import trimesh

    triangles = defaultdict(list)
    try:
        for part in trimesh.load_scene(str(mesh.path), process=False).dump():
            if isinstance(part, trimesh.Trimesh) and len(part.faces):
                triangles[_color(part.visual)].append(part.triangles * mesh.scale)
        if not triangles or not all(np.isfinite(x).all() for xs in triangles.values() for x in xs):
            raise ValueError("it has no triangles, or some that are not finite")
    except Exception as error:  # each of trimesh's readers fails in its own way
        reports.warn(f"Mesh {str(mesh.path)!r} cannot be read, and is not drawn: {error}")
        return []
    return [(_welded(np.concatenate(parts)), color) for color, parts in triangles.items()]


def _color(visual: Any) -> Color | None:
    """That of its material, or the mean of its texture."""
    material = getattr(visual, "material", None)
    if image := getattr(material, "baseColorTexture", None) or getattr(material, "image", None):
        made_up = image.size == (2, 2)  # by trimesh, for a file that names no texture
        color = None if made_up else image.convert("RGB").resize((1, 1)).getpixel((0, 0))
    elif material is not None:
        color = material.main_color
    else:
        color = visual.main_color if visual.defined else None
    return None if color is None else (color[0] / 255, color[1] / 255, color[2] / 255)


def _welded(triangles: Any) -> Solid:
    """With each vertex once, which makes a page a third of the size."""
    vertices, places = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return Solid(vertices, places.reshape(-1, 3), faceted=True)
