"""Puts pictures into viser's scene.

The model is moved to the origin, stood upright and scaled to one size, so that the camera, the
shadows and single precision serve a watch as they do a crane.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from linkwork.model.pose import Array
from linkwork.view.drawing import poses
from linkwork.view.drawing.cast import Moment
from linkwork.view.drawing.outfit import Batch, Style
from linkwork.view.drawing.parts import Layer
from linkwork.view.drawing.picture import Artist

if TYPE_CHECKING:
    from viser import BatchedMeshHandle, ViserServer

SIZE = 4.0  # of the model's diagonal, in the scene
FAR = 1e6  # what has flown further from the model than this is not drawn
_FIELD = math.radians(30)  # of view, from bottom to top
_SHAPE = 1.25  # the width of the free part of a window, for each of its heights


class Canvas:
    def __init__(self, server: ViserServer, artist: Artist) -> None:
        self._server, self.artist = server, artist
        self._zoom = SIZE / artist.framing.size
        self._upright = poses.aimed(np.zeros(3), artist.up) * (1, 1, 1, -1, 1, 1, 1)
        self._handles: dict[Style, BatchedMeshHandle] = {}
        self._numbers = count(1)
        for name in ("/model", *map(_node, Layer)):
            turn = self._upright[3:] if name == "/model" else poses.UNMOVED[3:]
            server.scene.add_frame(name, show_axes=False, wxyz=turn)
        self._lay_floor()
        self._aim_camera()

    def _scene_point(self, points: Array) -> Array:
        return poses.turned(self._upright, points - self.artist.framing.centre) * self._zoom

    def _lay_floor(self) -> None:
        artist, scene = self.artist, self._server.scene
        square, centre = artist.square * self._zoom, artist.framing.centre
        # Lines of the grid go through the world's origin.
        crossing = centre - centre % (5 * artist.square)
        normal, height = artist.up, artist.floor
        if artist.flat:
            normal, height = (
                poses.AXES[2],
                float(artist.framing.points[:, 2].min()) - 4 * artist.framing.gauge,
            )
        scene.add_grid(
            "/grid",
            width=12 * SIZE,
            height=12 * SIZE,
            plane="xz" if artist.flat else "xy",
            cell_size=square,
            section_size=5 * square,
            cell_color=(214, 218, 224),
            section_color=(184, 190, 200),
            infinite_grid=True,
            fade_distance=(12 if artist.flat else 7) * SIZE,
            shadow_opacity=0.0 if artist.flat else 0.16,
            position=self._scene_point(crossing + normal * (height - crossing @ normal)),
        )
        scene.configure_default_lights(cast_shadow=not artist.flat)
        # An environment map would take seconds to prepare on a computer with no graphics card.
        scene.configure_environment_map(None)
        scene.add_light_ambient("/light/ambient", intensity=1.3)
        scene.add_light_directional("/light/front", intensity=1.3, position=(1.0, -3.0, 1.5))

    def _aim_camera(self) -> None:
        """From above and to the right of the model's broad side, as near as shows it all."""
        framing, camera = self.artist.framing, self._server.initial_camera
        points = self._scene_point(framing.points)
        width, depth, _ = np.ptp(points, axis=0)
        heading, tilt = math.radians(-62 if width >= 0.6 * depth else -28), math.radians(18)
        field = _FIELD
        if self.artist.flat:
            heading, tilt, field = -math.pi / 2, 0.0, _FIELD / 2
        right = np.array((-math.sin(heading), math.cos(heading), 0.0))
        back = math.cos(tilt) * np.cross(right, poses.AXES[2]) + math.sin(tilt) * poses.AXES[2]
        reach = np.maximum(np.abs(points @ right) / _SHAPE, np.abs(points @ np.cross(back, right)))
        distance = (
            1.12 * (reach + 3 * framing.gauge * self._zoom) / math.tan(field / 2) + points @ back
        ).max()
        camera.look_at, camera.position, camera.fov = (0.0, 0.0, 0.0), distance * back, field

    def show(self, moment: Moment, hidden: Collection[Layer] = ()) -> None:
        picture = self.artist.draw(moment)
        with self._server.atomic():
            for style, batch in picture.items():
                if style.layer not in hidden:
                    self._put(style, batch)
            for style, handle in self._handles.items():
                handle.visible = style in picture and style.layer not in hidden

    def _put(self, style: Style, batch: Batch) -> None:
        """A batch is padded to the size of its node, so that the mesh is seldom sent again."""
        handle, rows = self._handles.get(style), len(batch.poses)
        room = len(handle.batched_positions) if handle else rows
        if outgrown := rows > room:
            room = 2 * rows
        positions = (batch.poses[:, :3] - self.artist.framing.centre) * self._zoom
        drawn = (np.abs(positions) < FAR).all(axis=1)
        extent = np.abs(style.solid.corners).max()

        def padded(values: Array, blank: Any, dtype: Any = np.float32) -> Any:
            table = np.full((room, values.shape[1]), blank, dtype)
            table[:rows][drawn] = values[drawn]
            return table

        arrays = {
            "batched_positions": padded(positions, 0),
            "batched_wxyzs": padded(batch.poses[:, 3:], poses.UNMOVED[3:]),
            "batched_scales": padded(batch.scales * (self._zoom * extent), 0),
            # Viser takes the colours of instances to be linear. White must stand out from white.
            "batched_colors": padded(215 * batch.colors**2.2 + 0.5, 0, np.uint8),
        }
        if handle and not outgrown:
            for name, values in arrays.items():
                setattr(handle, name, values)
            return
        opaque = style.opacity == 1
        self._handles[style] = self._server.scene.add_batched_meshes_simple(
            handle.name if handle else f"{_node(style.layer)}/{next(self._numbers)}",
            style.solid.vertices / extent,
            style.solid.faces,
            lod="off",
            opacity=None if opaque else style.opacity,
            flat_shading=style.solid.faceted,
            side="double",
            cast_shadow=opaque and style.layer in (Layer.BODIES, Layer.JOINTS),
            receive_shadow=False,
            **arrays,
        )


def _node(layer: Layer) -> str:
    return f"/model/{layer.value}"
