"""Shapes give a body its mass, its contacts and its looks."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.vectors import ONES, ZERO, Mat3, Vec3
from linkwork.kernels.engine import cores
from linkwork.kernels.engine.cores import Core
from linkwork.model import checks, planar
from linkwork.model.pose import Array, Pose, Vector, checked_frame, checked_pose, frozen

ALL_GROUPS = 2**32 - 1
_UNMOVED = Pose()
_SQUARE = frozen([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Solid(NamedTuple):
    """A shape in its own frame."""

    volume: float
    centre: Vec3
    gyration: Vec3 | Mat3  # the inertia about the centre for each kilogram: moments, or a tensor


def _hull(who: object, points: Array) -> Solid:
    from scipy.spatial import ConvexHull as Hull
    from scipy.spatial import QhullError

    inside = points.mean(axis=0)
    try:
        corners = (points - inside)[Hull(points - inside).simplices]
    except QhullError:
        raise ModelError(f"{who} has no volume. Give points that are not in one plane.") from None
    # Each face spans a tetrahedron with the inner point. Over one with corners 0, a, b and c,
    # the integral of x x' is V (a a' + b b' + c c' + s s') / 20, where s = a + b + c.
    volumes = np.abs(np.linalg.det(corners)) / 6
    sums = corners.sum(axis=1)
    volume = float(volumes.sum())
    centre = volumes @ sums / (4 * volume)
    terms = np.concatenate((corners, sums[:, None]), axis=1)
    second = np.einsum("f,fki,fkj->ij", volumes, terms, terms) / 20
    return solid_of(volume, inside + centre, second / volume - np.outer(centre, centre))


def solid_of(volume: float, centre: Array, spread: Array) -> Solid:
    """From the mean of x x' about the centre."""
    gyration = Mat3(*[Vec3(*row) for row in (np.trace(spread) * np.eye(3) - spread).tolist()])
    return Solid(volume, Vec3(*centre.tolist()), gyration)


def _color(who: object, name: str, value: Any) -> str | tuple[float, ...] | None:
    if value is None or (isinstance(value, str) and value):
        return value
    parts = checks.numbers(value)
    if len(parts) not in (3, 4) or not all(0.0 <= part <= 1.0 for part in parts):
        raise checks.refusal(who, name, "a name, '#rrggbb', or 3 or 4 numbers in [0, 1]", value)
    return tuple(parts)


def _fraction(who: object, name: str, value: Any) -> float:
    if checks.non_negative(who, name, value) > 1.0:
        raise checks.refusal(who, name, "at most 1", value)
    return float(value)


def _bits(who: object, name: str, value: Any) -> int:
    return checks.whole(who, name, value, 0, ALL_GROUPS)


def _condim(who: object, name: str, value: Any) -> int:
    if checks.whole(who, name, value) not in (1, 3):
        raise checks.refusal(who, name, "1 for no friction, or 3", value)
    return int(value)


@dataclass(frozen=True, eq=False)
class Shape(ABC):
    """What every shape takes. A shape cannot be changed, so bodies may share one.

    `pose` places it in body axes, and `density` is in kg/m^3, or kg/m^2 in 2D. `friction`,
    `restitution`, `collide`, and the bit sets `group` and `mask` describe its contacts; `color`
    and `opacity` its looks. Two shapes that both have a `condim`, as those from MJCF do, follow
    MuJoCo's rules for `group`, `mask`, `friction` and `priority`.
    """

    _IN_2D: ClassVar[str] = "Polygon"  # what stands for it there, unless it has an outline

    _: KW_ONLY
    pose: Pose = _UNMOVED
    density: float = 1000.0
    friction: float = 0.5
    restitution: float = 0.0
    collide: bool = True
    group: int = 1
    mask: int = ALL_GROUPS
    condim: int | None = None
    priority: int = 0
    color: str | Sequence[float] | None = None
    opacity: float = 1.0

    def __post_init__(self) -> None:
        for name, default, check in _COMMON:
            if getattr(self, name) is not default:
                self._check(check, name)
        if self.priority and self.condim is None:
            remedy = "It ranks shapes that follow MuJoCo's rules, so give a condim too."
            raise checks.refusal(type(self).__name__, "priority", "0", self.priority, remedy)

    def _check(self, check: checks.Check[Any], *names: str) -> None:
        for name in names:
            object.__setattr__(self, name, check(type(self).__name__, name, getattr(self, name)))

    @property
    @abstractmethod
    def _solid(self) -> Solid: ...

    def _make_core(self) -> Core:
        raise ModelError(f"{type(self).__name__} has no form to collide. Give it collide=False.")

    @cached_property
    def _core(self) -> Core:
        return self._make_core()

    def _core_on(self, static: bool) -> Core:
        """What it collides as, on a body that is static or not."""
        return self._core

    def _check_fits(self, who: object, flat: bool) -> None:
        """Refuse it if it is not for a world of these dimensions."""
        if flat and self._IN_2D:
            raise planar.only_in_3d(f"{who}: a {type(self).__name__}", f"Use a {self._IN_2D}.")

    @property
    def _area(self) -> Solid:
        """In 2D. Each part of its gyration is that about z."""
        return self._solid

    @property
    def _outline(self) -> Core:
        """What it collides as in 2D."""
        return self._core

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which holds addresses."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


_CHECKS: dict[str, checks.Check[Any]] = {
    "pose": checked_pose,
    "density": checks.non_negative,
    "friction": checks.non_negative,
    "restitution": _fraction,
    "collide": checks.flag,
    "group": _bits,
    "mask": _bits,
    "condim": _condim,
    "priority": lambda who, name, value: checks.whole(who, name, value, -(2**31), 2**31),
    "color": _color,
    "opacity": _fraction,
}
_COMMON = [(field.name, field.default, _CHECKS[field.name]) for field in fields(Shape)]


@dataclass(frozen=True, eq=False)
class Sphere(Shape):
    """A ball of `radius` [m]."""

    _IN_2D = "Circle"
    radius: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(checks.positive, "radius")

    @property
    def _solid(self) -> Solid:
        r = self.radius
        return Solid(4 / 3 * math.pi * r * r * r, ZERO, ONES * (0.4 * r * r))

    def _make_core(self) -> Core:
        return cores.capsule(self.radius, 0.0)


@dataclass(frozen=True, eq=False)
class Box(Shape):
    """A box whose full extents are `size` [m]: three, two in 2D, or one number for all."""

    _even: ClassVar[bool] = False  # it was given one number, and so fits any world
    size: Vector | float

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(sides := checks.numbers(self.size)) == 2:
            size: Sequence[float] = [checks.positive("Box", "size", side) for side in sides]
        else:
            size = checks.triple("Box", "size", self.size, checks.positive)
        if not sides:
            object.__setattr__(self, "_even", True)
        object.__setattr__(self, "size", tuple(size))

    def _check_fits(self, who: object, flat: bool) -> None:
        if not self._even and flat != (len(self.size) == 2):  # type: ignore[arg-type]
            (planar.vector if flat else checks.vector)(who, "the size of a Box", self.size)

    @property
    def _area(self) -> Solid:
        x, y = checks.numbers(self.size)[:2]
        return Solid(x * y, ZERO, ONES * ((x * x + y * y) / 12))

    @cached_property
    def _outline(self) -> Core:
        return cores.polygon(_SQUARE * checks.numbers(self.size)[:2], ZERO)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_even": self._even}

    @property
    def _solid(self) -> Solid:
        x, y, z = checks.numbers(self.size)
        return Solid(x * y * z, ZERO, Vec3(y * y + z * z, x * x + z * z, x * x + y * y) / 12)

    def _make_core(self) -> Core:
        return cores.box(Vec3(*checks.numbers(self.size)) / 2)


@dataclass(frozen=True, eq=False)
class Cylinder(Shape):
    """A cylinder of `radius` and `length` [m], centred, along z."""

    _IN_2D = "Circle or a Box"
    radius: float
    length: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(checks.positive, "radius", "length")

    @property
    def _solid(self) -> Solid:
        r2, h = self.radius * self.radius, self.length
        across = (3 * r2 + h * h) / 12
        return Solid(math.pi * r2 * h, ZERO, Vec3(across, across, r2 / 2))

    def _make_core(self) -> Core:
        return cores.cylinder(self.radius, self.length / 2)


@dataclass(frozen=True, eq=False)
class Capsule(Shape):
    """A cylinder of `radius` and `length` [m] along z, with half a ball added at each end.

    In 2D it lies along y.
    """

    _IN_2D = ""
    radius: float
    length: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check(checks.positive, "radius")
        self._check(checks.non_negative, "length")

    @property
    def _solid(self) -> Solid:
        r, h = self.radius, self.length
        tube = h / (h + 4 / 3 * r)  # its share of the volume
        caps = 1.0 - tube
        # A cap's mass centre lies 3 r / 8 beyond the end of the tube.
        across = tube * (3 * r * r + h * h) / 12 + caps * (0.4 * r * r + h * h / 4 + 3 * h * r / 8)
        along = (tube / 2 + 0.4 * caps) * r * r
        return Solid(math.pi * r * r * (h + 4 / 3 * r), ZERO, Vec3(across, across, along))

    def _make_core(self) -> Core:
        return cores.capsule(self.radius, self.length / 2)

    @property
    def _area(self) -> Solid:
        r, h = self.radius, self.length
        bar, caps = 2 * r * h, math.pi * r * r
        # A cap's mass centre lies 4 r / 3 pi beyond the end of the bar.
        moment = bar * (4 * r * r + h * h) / 12
        moment += caps * (r * r / 2 + h * h / 4 + 4 * r * h / (3 * math.pi))
        return Solid(bar + caps, ZERO, ONES * (moment / (bar + caps) if moment else 0.0))

    @cached_property
    def _outline(self) -> Core:
        return cores.flat(self._make_core())


@dataclass(frozen=True, eq=False)
class Plane(Shape):
    """All below z = 0, or below y = 0 in 2D. It has no mass, and cannot be on a dynamic body."""

    _IN_2D = ""

    @property
    def _solid(self) -> Solid:
        return Solid(0.0, ZERO, ZERO)

    def _make_core(self) -> Core:
        return cores.plane()

    @cached_property
    def _outline(self) -> Core:
        return cores.flat(self._make_core())


@dataclass(frozen=True, eq=False)
class ConvexHull(Shape):
    """The smallest convex solid around `points` [m], an (n, 3) array."""

    points: Sequence[Vector] | Array

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(checks.numbers(self.points)) < 4:
            raise checks.refusal("ConvexHull", "points", "4 or more points", self.points)
        points = [checks.vector("ConvexHull", "each point", point) for point in self.points]
        object.__setattr__(self, "points", frozen(points))
        _ = self._solid  # refuses flat points

    @cached_property
    def _solid(self) -> Solid:
        return _hull("ConvexHull", np.asarray(self.points))

    def _make_core(self) -> Core:
        return cores.hull(np.asarray(self.points), self._solid.centre)


@dataclass(frozen=True, eq=False)
class Mesh(Shape):
    """The triangles in a file that trimesh reads, times `scale`: one number, or one for each axis.

    On a static body it collides as its triangles, and otherwise counts as its convex hull. The
    file is read when a body needs its mass or its contacts.
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    scale: Vector | float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.path, str | os.PathLike):
            raise checks.refusal("Mesh", "path", "a file's path", self.path)
        path = os.path.abspath(self.path)
        if not os.path.isfile(path):
            raise ModelError(f"Mesh: there is no file {path!r}. Correct the path.")
        scale = checks.triple("Mesh", "scale", self.scale, checks.finite)
        if 0.0 in scale:
            raise checks.refusal("Mesh", "scale", "other than zero", self.scale)
        object.__setattr__(self, "path", Path(path))
        object.__setattr__(self, "scale", tuple(scale))

    @cached_property
    def _triangles(self) -> tuple[Array, Any]:
        vertices, faces = read_triangles(self.path)
        return vertices * self.scale, faces

    @cached_property
    def _solid(self) -> Solid:
        return _hull(f"Mesh {str(self.path)!r}", self._triangles[0])

    def _make_core(self) -> Core:
        return cores.hull(self._triangles[0], self._solid.centre)

    @cached_property
    def _surface(self) -> Core:
        points, faces = cores.sound_triangles(*self._triangles)
        if not len(faces):
            who = f"Mesh {str(self.path)!r}"
            raise ModelError(f"{who} has no triangle with an area. Check the file.")
        return cores.mesh(points, faces)

    def _core_on(self, static: bool) -> Core:
        return self._surface if static and self.condim is None else self._core


def read_triangles(path: str | os.PathLike[str]) -> tuple[Array, Any]:
    """The vertices in a mesh file, and the indices of each face's three."""
    import trimesh

    who = f"Mesh {str(path)!r}"
    try:
        mesh = trimesh.load_mesh(str(path), process=False)
        vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    except Exception as error:  # each of trimesh's readers fails in its own way
        raise ModelError(f"{who} cannot be read: {error}") from error
    if not len(faces):
        raise ModelError(f"{who} is empty: it holds no solid and no surface. Check the file.")
    if not np.isfinite(vertices).all():
        raise ModelError(f"{who} has a vertex that is not finite. Check the file.")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ModelError(f"{who} has a face with a vertex that it lacks. Check the file.")
    return vertices, faces


def checked_shapes(who: object, shapes: Any, flat: bool) -> tuple[Shape, ...]:
    if isinstance(shapes, Shape):
        shapes = (shapes,)
    if not isinstance(shapes, list | tuple) or not all(isinstance(s, Shape) for s in shapes):
        wanted = f"a list of shapes, such as [{'Circle' if flat else 'Sphere'}(0.1)]"
        raise checks.refusal(who, "shapes", wanted, shapes)
    for shape in shapes:
        shape._check_fits(who, flat)
        if shape.pose is not _UNMOVED:
            checked_frame(who, f"the pose of a {type(shape).__name__}", shape.pose, flat)
    return tuple(shapes)
