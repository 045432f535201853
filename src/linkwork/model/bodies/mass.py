"""A body's mass properties: what was stated, and what its shapes add to that."""

import math
from typing import Any, NamedTuple

import numpy as np

from linkwork.errors import ModelError
from linkwork.kernels.algebra.rotations import (
    ORIGIN,
    UNTURNED,
    Frame,
    Quat,
    axes_of,
    orientation_of,
)
from linkwork.kernels.algebra.vectors import ONES, ZERO, Mat3, Vec3
from linkwork.model import checks
from linkwork.model.bodies.shapes import Plane, Shape

ROUNDING = 1e-9  # of the largest moment: what an inertia may be off by and still be possible

Inertia = Vec3 | Mat3  # three moments along the body's axes, or a tensor that is not diagonal


class Stated(NamedTuple):
    """What the user said. None is left to the shapes."""

    mass: float | None
    inertia: Inertia | None
    center_of_mass: Vec3 | None
    shapes: tuple[Shape, ...]
    lenient: bool = False  # a reader of robot files answers for no mass or an impossible inertia


class MassProperties(NamedTuple):
    mass: float
    moments: Vec3
    principal: Frame


NO_MASS = MassProperties(0.0, ZERO, ORIGIN)


def checked_mass(who: object, mass: Any) -> float | None:
    return None if mass is None else checks.non_negative(who, "mass", mass)


def checked_inertia(who: object, inertia: Any) -> Inertia | None:
    """Three moments, or a symmetric tensor."""
    if inertia is None:
        return None
    try:
        return checks.vector(who, "inertia", inertia)
    except ModelError:
        pass
    wanted = "3 finite moments or a symmetric 3x3 tensor [kg m^2]"
    rows = [checks.numbers(row) for row in inertia] if len(checks.numbers(inertia)) == 3 else []
    if [len(row) for row in rows] != [3, 3, 3] or not np.isfinite(tensor := np.array(rows)).all():
        raise checks.refusal(who, "inertia", wanted, inertia)
    if np.abs(tensor / 2 - tensor.T / 2).max() > ROUNDING * np.abs(tensor).max():
        raise checks.refusal(who, "inertia", wanted, inertia)
    return _simplest(tensor / 2 + tensor.T / 2)


def _simplest(tensor: Any) -> Inertia:
    if tensor[0, 1] == tensor[0, 2] == tensor[1, 2] == 0.0:
        return Vec3(*tensor.diagonal().tolist())
    return Mat3(*[Vec3(*row) for row in tensor.tolist()])


def _principal(inertia: Inertia) -> tuple[Vec3, Quat]:
    if isinstance(inertia, Vec3):
        return inertia, UNTURNED
    moments, axes = np.linalg.eigh(inertia)
    axes[:, 2] *= np.sign(np.linalg.det(axes))
    moments[np.abs(moments) < 1e-15 * moments[-1]] = 0.0  # a slender rod's, lost in rounding
    return Vec3(*moments.tolist()), orientation_of(Mat3(*[Vec3(*a) for a in axes.T.tolist()]))


def is_possible(moments: Vec3) -> bool:
    """Whether some distribution of mass has these principal moments."""
    least, middle, most = sorted(moments)
    return least >= 0.0 and most - middle - least <= ROUNDING * most


def _of_shapes(shapes: tuple[Shape, ...], flat: bool) -> tuple[float, Vec3, Inertia]:
    """Their mass, its centre, and their inertia about that for each kilogram."""
    if len(shapes) == 1 and shapes[0].density and shapes[0].pose._frame == ORIGIN:
        volume, middle, gyration = shapes[0]._area if flat else shapes[0]._solid
        return shapes[0].density * volume, middle, gyration
    masses, centres, tensor = [], [], np.zeros((3, 3))
    with np.errstate(all="ignore"):
        for shape in shapes:
            if shape.density > 0.0:
                solid, frame = shape._area if flat else shape._solid, shape.pose._frame
                axes = np.array(axes_of(frame.orientation))
                masses.append(shape.density * solid.volume)
                centres.append(np.array(solid.centre) @ axes + frame.position)
                own = np.array(solid.gyration)
                tensor += masses[-1] * (axes.T @ (np.diag(own) if own.ndim == 1 else own) @ axes)
        if (mass := sum(masses)) == 0.0:
            return 0.0, ZERO, ZERO
        centre = (np.array(masses) / mass) @ centres
        for part, arm in zip(masses, np.array(centres) - centre, strict=True):
            tensor += part * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        tensor /= mass
    return mass, Vec3(*centre.tolist()), ONES * float(tensor[2, 2]) if flat else _simplest(tensor)


def resolve(who: object, stated: Stated, dynamic: bool, flat: bool = False) -> MassProperties:
    """Fill in what is left out, and refuse what no body can have."""
    mass, inertia, centre, shapes, lenient = stated
    if shapes and dynamic:
        if any(isinstance(shape, Plane) for shape in shapes):
            raise ModelError(f"{who}: a Plane cannot be dynamic. Put it on world.ground.")
        if mass is None or inertia is None:
            found, found_centre, gyration = _of_shapes(shapes, flat)
            mass = found if mass is None else mass
            inertia = gyration * mass if inertia is None else inertia
            centre = found_centre if centre is None else centre
            entries = inertia if isinstance(inertia, Vec3) else inertia.x + inertia.y + inertia.z
            if not math.isfinite(mass + sum(entries) + sum(centre)):
                raise ModelError(f"{who}: the inertia of its shapes overflows. Check their units.")
    if dynamic and not mass and stated.mass is None and not lenient:
        remedy = "Give a mass, or shapes with a density. An immovable body has kind='static'."
        raise checks.refusal(who, "mass", "> 0 kg", mass, remedy)
    moments, turn = _principal(inertia or ZERO)
    if not is_possible(moments) and not lenient:
        raise ModelError(
            f"{who}: the inertia with principal moments {tuple(moments)} kg m^2 is impossible. "
            "No moment may be negative, or larger than the sum of the other two."
        )
    centred = turn is UNTURNED and (centre is None or centre == ZERO)
    return MassProperties(mass or 0.0, moments, ORIGIN if centred else Frame(centre or ZERO, turn))
