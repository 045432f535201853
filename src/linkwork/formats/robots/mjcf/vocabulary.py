"""What the reader knows of MJCF, so that whatever else a file says can be listed."""

from linkwork.formats.robots.description import Notes
from linkwork.formats.robots.xml import Element
from linkwork.model import checks

LINEAR_ACTUATORS = ("general", "motor", "position", "velocity", "damper")
ACTUATORS = (
    *LINEAR_ACTUATORS,
    *("intvelocity", "cylinder", "muscle", "adhesion", "pid", "orientation", "dcmotor", "plugin"),
)

_POSE = "pos quat axisangle euler xyaxes zaxis"
_SOFTNESS = "solref solimp solreflimit solimplimit solreffriction solimpfriction"
_PASSIVE = f"""range limited stiffness damping armature frictionloss actuatorfrcrange
    actuatorfrclimited margin {_SOFTNESS}"""
_TENDON = f"{_PASSIVE} springlength width material rgba"
_EQUALITY = "active solref solimp"
_ACTUATOR = """joint jointinparent tendon site refsite body cranksite slidersite cranklength gear
    ctrlrange ctrllimited forcerange forcelimited lengthrange damping armature inheritrange"""
_INSIDE = "body frame geom site"

# For each element: the attributes and the children that are read, or that only serve looks or
# MuJoCo's own solver.
_KNOWN = {
    "mujoco": (
        "model",
        "compiler option default asset worldbody contact tendon equality actuator keyframe",
    ),
    "compiler": (
        """angle eulerseq coordinate autolimits boundmass boundinertia settotalmass balanceinertia
        inertiafromgeom inertiagrouprange meshdir assetdir texturedir strippath fitaabb alignfree
        discardvisual fusestatic usethread saveinertial savecompiled savecanonical conflict
        convexhull""",
        "",
    ),
    "option": (
        """timestep gravity density viscosity wind magnetic actuatorgroupdisable integrator solver
        iterations tolerance ls_iterations ls_tolerance noslip_iterations noslip_tolerance jacobian
        cone impratio ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sdf_initpoints
        sdf_iterations o_friction o_margin o_solimp o_solref sleep_tolerance apirate collision""",
        "flag",
    ),
    "default": (
        "",
        f"default joint geom site mesh material pair equality tendon {' '.join(ACTUATORS)}",
    ),
    "asset": ("", "mesh material"),
    "mesh": (
        """file vertex face scale refpos refquat inertia builtin params content_type material normal
        texcoord smoothnormal maxhullvert""",
        "",
    ),
    "worldbody": ("", _INSIDE),
    "body": (
        f"{_POSE} childclass mocap gravcomp fuse simple sleep",
        f"{_INSIDE} inertial joint freejoint",
    ),
    "frame": (f"{_POSE} childclass", f"{_INSIDE} inertial joint freejoint"),
    "inertial": (f"{_POSE} mass diaginertia fullinertia", ""),
    "joint": (f"type pos axis ref springref springdamper actuatorgravcomp {_PASSIVE}", ""),
    "freejoint": ("align", ""),
    "geom": (
        f"""{_POSE} type size fromto mass density shellinertia mesh hfield fitscale material rgba
        friction contype conaffinity condim priority margin gap solref solimp solmix fluidshape
        fluidcoef castshadow""",
        "",
    ),
    "contact": ("", "pair exclude"),
    "pair": ("geom1 geom2 condim friction margin gap solref solreffriction solimp", ""),
    "exclude": ("body1 body2", ""),
    "tendon": (_TENDON, "fixed spatial"),
    "fixed": (_TENDON, "joint"),
    "equality": (_EQUALITY, "connect weld joint tendon"),
    "connect": (f"{_EQUALITY} body1 body2 site1 site2 anchor", ""),
    "weld": (f"{_EQUALITY} body1 body2 site1 site2 anchor relpose torquescale", ""),
    "equality joint": (f"{_EQUALITY} joint1 joint2 polycoef", ""),
    "equality tendon": (f"{_EQUALITY} tendon1 tendon2 polycoef", ""),
    "fixed joint": ("joint coef", ""),
    "actuator": ("", " ".join(ACTUATORS)),
    "general": (
        f"""{_ACTUATOR} gaintype biastype dyntype gainprm biasprm dynprm input actdim actearly
        actrange actlimited""",
        "",
    ),
    "motor": (_ACTUATOR, ""),
    "position": (f"{_ACTUATOR} kp kv dampratio timeconst", ""),
    "velocity": (f"{_ACTUATOR} kv", ""),
    "damper": (f"{_ACTUATOR} kv", ""),
    "keyframe": ("", "key"),
    "key": ("time qpos qvel ctrl act mpos mquat", ""),
}
_WORDS = {
    tag: (frozenset(f"name class group user {attributes}".split()), frozenset(children.split()))
    for tag, (attributes, children) in _KNOWN.items()
}

_NO_PHYSICS = (
    *("size", "visual", "statistic", "custom", "sensor", "lengthrange"),
    *("camera", "light", "texture", "skin", "hfield", "model"),
)
_MACROS = ("attach", "replicate", "composite", "flexcomp")
_SCALING = ("scale", "massscale")


def review(root: Element, notes: Notes) -> None:
    """List what is skipped, and refuse what would leave a part of the model out or misshapen."""
    stack = [(root, root.tag)]
    while stack:
        element, key = stack.pop()
        attributes, children = _WORDS[key]
        for name in element.attributes:
            if key == "frame" and name in _SCALING:
                raise _unexpanded(element, f"a frame's {name}")
            if name not in attributes and not name.startswith(("xmlns", "xsi:")):
                hint = checks.suggestion(name, sorted(attributes))
                hint = f"; {hint[0].lower()}{hint[1:]}" if hint.endswith("?") else ""
                notes.physics(element, f"{name!r} of <{element.tag}> is not read{hint}")
            elif name in _SOFTNESS.split() and key not in ("geom", "pair"):
                notes.add(element, f"{name}: limits, dry friction and equalities are rigid here")
        for child in element.children:
            if child.tag in _MACROS:
                raise _unexpanded(child, f"<{child.tag}>")
            if child.tag not in children:
                text = f"<{child.tag}> in <{element.tag}> is not read"
                notes.add(child, text, physics=child.tag not in _NO_PHYSICS)
        for child in reversed(element.children):
            inner = f"{key} {child.tag}" if f"{key} {child.tag}" in _WORDS else child.tag
            if child.tag in children and inner in _WORDS:
                stack.append((child, inner))


def _unexpanded(element: Element, what: str) -> Exception:
    return element.error(
        f"{what} is not read, and the model would be wrong without it. Let MuJoCo compile the "
        "model and save it (mj_saveLastXML), and load that file."
    )
