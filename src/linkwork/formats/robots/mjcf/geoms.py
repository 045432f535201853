"""Geoms, as shapes and as the mass of their body."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linkwork.formats.robots.description import Mass, Notes, turned
from linkwork.formats.robots.mjcf import meshes
from linkwork.formats.robots.mjcf.document import Document, between
from linkwork.formats.robots.xml import Element
from linkwork.kernels.algebra.rotations import Frame, axes_of, orientation_of
from linkwork.kernels.algebra.vectors import ZERO, Mat3, Vec3
from linkwork.model import checks
from linkwork.model.bodies import shapes
from linkwork.model.bodies.mass import Stated, resolve
from linkwork.model.bodies.shapes import Shape, Solid
from linkwork.model.pose import Pose

SIZES = {"sphere": 1, "capsule": 2, "cylinder": 2, "box": 3, "ellipsoid": 3}  # how many count
TYPES = (*SIZES, "mesh", "plane", "hfield", "sdf")
GREY = (0.5, 0.5, 0.5, 1.0)
SKIN = 1e-3  # of the least size: the step by which a solid is grown to find its shell


class Geom(NamedTuple):
    element: Element  # over its defaults
    outer: Frame  # the frames around it, in its body

    @property
    def type(self) -> str:
        return self.element.word("type", TYPES, "sphere")

    def bits(self, name: str) -> int:
        return int(self.element.number(name, 1.0)) & shapes.ALL_GROUPS


def has_friction(element: Element, notes: Notes) -> bool:
    """Of a geom or a pair that collides. Also notes what is not simulated of its contacts."""
    condim = element.number("condim", 3.0)
    if condim not in (1, 3, 4, 6):
        raise element.refusal("condim", "1, 3, 4 or 6")
    if condim > 3:
        notes.physics(element, "condim 4 or 6: there is no torsional or rolling friction")
    if any(element.has(name) for name in ("solref", "solimp", "solmix", "solreffriction")):
        notes.add(element, "solref and solimp: contacts are rigid here")
    if element.number("margin", 0.0) or element.number("gap", 0.0):
        notes.add(element, "margin and gap: contacts act where surfaces touch")
    return condim > 1


@dataclass(frozen=True, eq=False)
class _Lump(Shape):
    """Any solid, for adding up masses."""

    solid: Solid

    @property
    def _solid(self) -> Solid:
        return self.solid


class Geoms:
    def __init__(self, document: Document) -> None:
        self._document, self._notes = document, document.notes
        assets = document.section("asset")
        self._meshes = {
            meshes.name_of(mesh): meshes.MeshAsset(document.filled(mesh), document)
            for mesh in assets
            if mesh.tag == "mesh"
        }
        self._materials = {
            material.text("name", ""): document.filled(material)
            for material in assets
            if material.tag == "material"
        }
        self._enabled = document.enabled("contact", "constraint")
        pairs = [pair for pair in document.section("contact") if pair.tag == "pair"]
        self._paired = {pair.text(key) for pair in pairs for key in ("geom1", "geom2")}

    def collides(self, geom: Geom) -> bool:
        paired = geom.element.text("name", "") in self._paired
        return self._enabled and bool(paired or geom.bits("contype") or geom.bits("conaffinity"))

    def _mesh(self, element: Element) -> meshes.MeshAsset:
        return element.lookup("mesh", self._meshes, "mesh")

    def _place(self, geom: Geom) -> tuple[Frame, Vec3]:
        """Its frame in the body, and its half sizes."""
        element, kind = geom.element, geom.type
        frame, size = self._document.frame(element), Vec3(*element.leading("size", ZERO))
        if kind in SIZES and element.text("mesh", ""):
            principal, size = self._fitted(geom)
            frame @= principal
        elif element.has("fromto"):
            if SIZES.get(kind, 0) < 2:
                raise element.error(f"{element}: a {kind} cannot have fromto. Give it pos.")
            frame, half = between(element)
            size = Vec3(size.x, half, 0.0) if SIZES[kind] == 2 else Vec3(size.x, size.x, half)
        if kind in SIZES and not element.text("mesh", "") and min(size[: SIZES[kind]]) <= 0.0:
            raise element.refusal("size", f"{SIZES[kind]} numbers > 0 for a {kind}")
        return geom.outer @ frame, size

    def _fitted(self, geom: Geom) -> tuple[Frame, Vec3]:
        """A primitive that stands for the box with the inertia of a mesh."""
        if self._document.compiler.flag("fitaabb"):
            self._notes.physics(geom.element, "fitaabb: a geom is fitted to its mesh's inertia")
        solid = self._mesh(geom.element).solid
        mass, moments, (centre, axes) = resolve(
            geom.element, Stated(None, None, None, (_Lump(solid),), True), True
        )
        order = np.argsort(moments)[::-1]
        half = np.sqrt(1.5 * np.maximum(sum(moments) - 2 * np.array(moments), 0.0) / mass)[order]
        x, y, z = (half * geom.element.amount("fitscale", 1.0)).tolist()
        rows = np.array(axes_of(axes))[order]
        axes = orientation_of(Mat3(*(Vec3(*row) for row in rows * np.linalg.det(rows))))
        size = {
            "sphere": Vec3((x + y + z) / 3, 0.0, 0.0),
            "capsule": Vec3((x + y) / 2, max(0.0, z - (x + y) / 4), 0.0),
            "cylinder": Vec3((x + y) / 2, z, 0.0),
        }
        return Frame(centre, axes), size.get(geom.type, Vec3(x, y, z))

    def shape(self, geom: Geom) -> Shape | None:
        element, kind, collides = geom.element, geom.type, self.collides(geom)
        if kind in ("hfield", "sdf"):
            self._notes.add(element, f"a geom of type {kind} is left out", physics=collides)
            return None
        frame, size = self._place(geom)
        material = self._materials.get(element.text("material", ""))
        painted = element if element.has("rgba") or not material else material
        *color, opacity = (min(max(part, 0.0), 1.0) for part in painted.leading("rgba", GREY))
        options: dict[str, Any] = {
            "friction": element.leading("friction", (1.0, 0.0, 0.0))[0],
            "group": geom.bits("contype"),
            "mask": geom.bits("conaffinity"),
            "collide": collides,
            "color": color,
            "opacity": opacity,
        }
        if collides:
            options["condim"] = 3 if has_friction(element, self._notes) else 1
            options["priority"] = int(element.number("priority", 0.0))
        with element.blamed():
            if kind == "mesh":
                return self._mesh(element).shape(frame, **options)
            if kind == "ellipsoid":
                self._notes.add(element, "an ellipsoid's shape is a hull; its mass is exact")
            return _primitive(kind, size, pose=Pose._of(frame), **options)

    def mass(self, body: Element, geoms: list[Geom]) -> Mass:
        least, most = self._document.compiler.numbers("inertiagrouprange", 2, (0.0, 5.0))
        counted = (geom for geom in geoms if least <= geom.element.number("group", 0.0) <= most)
        lumps = tuple(lump for geom in counted if (lump := self._lump(geom)))
        with body.blamed():
            mass, moments, principal = resolve(body, Stated(None, None, None, lumps, True), True)
        return Mass(mass, principal.position, turned(np.diag(moments), principal.orientation))

    def _lump(self, geom: Geom) -> _Lump | None:
        element, kind = geom.element, geom.type
        stated = element.has("mass")
        if not (amount := element.amount("mass") if stated else element.amount("density", 1000.0)):
            return None
        if kind in ("plane", "hfield", "sdf"):
            if kind == "sdf":
                self._notes.physics(element, "a geom of type sdf adds no mass")
            return None
        frame, size = self._place(geom)
        with element.blamed():
            if kind == "mesh":
                solid = self._mesh(element).solid
            elif element.flag("shellinertia"):
                solid = _shell(kind, size)
                if kind == "ellipsoid":
                    self._notes.physics(element, "the shell of an ellipsoid is approximated")
            else:
                solid = _solid(kind, size)
            volume = checks.positive(element, "its volume", solid.volume)
            return _Lump(solid, pose=Pose._of(frame), density=amount / volume if stated else amount)


def _primitive(kind: str, size: Vec3, **options: Any) -> Shape:
    if kind == "plane":
        return shapes.Plane(**options)
    if kind == "sphere":
        return shapes.Sphere(size.x, **options)
    if kind == "box":
        return shapes.Box(size * 2.0, **options)
    if kind == "ellipsoid":
        grid = np.array([p for p in itertools.product(range(-2, 3), repeat=3) if {-2, 2} & {*p}])
        return shapes.ConvexHull(grid / np.linalg.norm(grid, axis=1)[:, None] * size, **options)
    return (shapes.Capsule if kind == "capsule" else shapes.Cylinder)(size.x, 2 * size.y, **options)


def _solid(kind: str, size: Vec3) -> Solid:
    if kind != "ellipsoid":
        return _primitive(kind, size)._solid
    x, y, z = size * size
    return Solid(4 / 3 * np.pi * size.x * size.y * size.z, ZERO, Vec3(y + z, x + z, x + y) / 5)


def _shell(kind: str, size: Vec3) -> Solid:
    """A shell is the derivative of its solid as that grows outward, here from four points."""
    step = SKIN * min(part for part in size[: SIZES[kind]] if part > 0.0)
    growth = Vec3(step, 0.0, 0.0) if kind == "capsule" else Vec3(step, step, step)
    solids = [_solid(kind, size + growth * float(k)) for k in (-2, -1, 1, 2)]
    parts = np.array((1.0, -8.0, 8.0, -1.0)) * [solid.volume for solid in solids] / (12 * step)
    gyration = parts @ np.array([solid.gyration for solid in solids]) / parts.sum()
    return Solid(float(parts.sum()), ZERO, Vec3(*gyration.tolist()))
