"""Every refusal names the file, the line and the cause."""

import pytest

import linkwork as lw

SOLVER = "type: realtime"

# Text of the gate, what it is changed to, the line of the error, and its message.
CASES = [
    ("mass: 12.5", "mass: -1", 12, "Body 'leaf': mass must be"),
    ("mass: 12.5", "mass: 0", 12, "mass must be > 0"),
    ("mass: 12.5", "mass: .nan", 12, "bodies.leaf.mass: must be a finite number"),
    ("mass: 12.5", "mass: 1e999", 12, "must be a finite number"),
    ("mass: 12.5", "mass:", 12, "must be a number, got nothing"),
    ("mass: 12.5", "mass: 12,5", 12, "Write a decimal point"),
    ("mass: 12.5", "mass: 12.5 kg", 12, "Leave out the unit"),
    ("mass: 12.5", "mass: 10 * width", 12, "A formula starts with ="),
    ("mass: 12.5", "mass: =10 * widht", 12, "Did you mean 'width'"),
    ("mass: 12.5", "mas: 12.5", 12, "unknown key 'mas'. Did you mean 'mass'"),
    ("mass: 12.5", "id: b1", 11, "needs the key 'mass'"),
    ("mass: 12.5", "mass: 1\n    mass: 2", 13, "duplicate key 'mass', first given on line 12"),
    ("mass: 12.5", "mass: 1\n    MASS: 2", 13, "duplicate key"),
    ("mass: 12.5", "flex: {file: leaf.npz}", 12, "flexible bodies .* not supported"),
    ("    mass: 12.5", "\tmass: 12.5", 12, "indented with a tab"),
    ("  latch:", "  leaf:", 19, "duplicate key 'leaf'"),
    ("  latch:", "  ground:", 19, "stands for world.ground"),
    ("1.05, 2.65, 1.625", "1, 1, 3", 13, "inertia .* is impossible"),
    ("[1.35, 0, 0.5]", "[1,35, 0, 0.5]", 22, "If 1,35 has a decimal comma, write 1.35"),
    ("[1.35, 0, 0.5]", "[=max(1, 2), 0, 0]", 22, "formula with a comma needs quotes"),
    ("[1.35, 0, 0.5]", "1.35 0 0.5", 22, r"must be 3 numbers \[x, y, z\]"),
    ("[1.35, 0, 0.5]", "\n      - 1\n      - x\n      - 0", 24, r"position\[1\]: must be a number"),
    ("[1.35, 0, 0.5]", "[1.35, 0, 0.5", 23, "not valid YAML.*starts on line 22"),
    ("step: 0.002", "step: 0,002", 45, "If 0,002 has a decimal comma"),
    ('"#8a6d3b"', "#8a6d3b", 19, "not valid YAML"),
    ("0.04, 1]", "-0.04, 1]", 18, "bodies.leaf, Box: size must be"),
    ("box, size: [=width, 0.04, 1]", "mesh, file: leaf.stl", 18, "there is no file"),
    ("body1: latch", "body1: lach", 32, "there is no body 'lach'. Did you mean 'latch'"),
    ("body2: leaf", "parent: leef", 33, "Did you mean 'leaf'"),
    ("body2: leaf", "body2: latch", 30, "to itself"),
    ("    body1: latch\n", "", 30, "joints.pin: needs the key 'body1'"),
    ("type: revolute", "type: revolut", 25, "Did you mean 'revolute'"),
    ("type: revolute", "typ: revolute", 25, "Did you mean 'type'"),
    ("type: revolute", "type: generic", 24, "needs the key 'fix' or 'free'"),
    ("location: edge", "location: egde", 34, "there is no point 'egde'. Did you mean 'edge'"),
    ("0.7071, -0.7071, 0, 0", "0, 0, 0, 0", 35, "orientation must be a quaternion"),
    ("friction_force: 0.5", "axis: [0, 0, 0]", 29, "axis must be a direction"),
    ("friction_force: 0.5", "fix: [dx]", 29, "unknown key 'fix'"),
    ("[-0.05, 1.75]", "[2, 1]", 28, "'hinge'.*limits must be a pair"),
    ("friction_force: 0.5", "drive: {dx: {type: motor, target_velocity: 1}}", 29, "is fixed"),
    ("friction_force: 0.5", "drive: {type: motor}", 29, "needs the key 'target_velocity'"),
    ("friction_force: 0.5", "drive: {type: drive, stiffness: -1}", 29, "'hinge'.*stiffness"),
    ("friction_force: 0.5", "drive:\n      type: drive\n      damping: -1", 31, "damping must"),
    ("friction_force: 0.5", "drive: {type: motion, expression: q}", 29, "'hinge'.*name 'q'"),
    ("friction_force: 0.5", "softness: {hertz: -1}", 29, "softness.hertz must be"),
    ("enabled: true", "enabled: maybe", 36, "must be true or false"),
    ("forces:", "  c: {type: coupling, leader: pim, follower: pin}\nforces:", 37, "mean 'pin'"),
    ("damping: 20", "damping: -20", 44, "Spring 'closer': damping must be"),
    ("type: spring_damper", "type: tire", 39, "'tire' is not supported"),
    ("width: 1.25", "width: =2 * width", 5, "depend on themselves"),
    ("width: 1.25", "pi: 3", 5, "could not use this name"),
    ("post: [0, 0, 0.5]", "post: {mirror: edge}", 9, "'post', 'edge' depend on themselves"),
    ("from: post, offset", "mirror: post, offset", 9, "a point is"),
    ("-9.81]", "-.inf]", 3, "gravity must be 3 finite numbers"),
    ("gravity", "gravty", 3, "Did you mean 'gravity'"),
    ("model: gate", "format_version: 2\nnovelty: 1", 2, "format_version is 2.*Upgrade"),
    ("step: 0.002", "step: 0", 45, "step must be a finite number > 0"),
    (SOLVER, "type: precise, tolerance: 5", 45, "tolerance must be from"),
    (SOLVER, "type: realtime, substeps: 1.5", 45, "must be a whole number"),
    (SOLVER, "type: HHT, adaptive: true, eps: 0", 45, "eps must be from"),
    (SOLVER, "type: HHT, alpha: 0.5", 45, "alpha must be"),
    ("model: gate", "road: {}", 2, "'road' are not supported"),
]


@pytest.mark.parametrize(("clean", "broken", "line", "message"), CASES, ids=[c[1] for c in CASES])
def test_an_error_gives_its_line_and_cause(gate, write, clean, broken, line, message):
    text = gate.read_text()
    assert clean in text
    path = write(text.replace(clean, broken, 1))
    with pytest.raises(lw.ModelError, match=message) as error:
        lw.load(path)
    assert str(error.value).startswith(f"{path}:{line}: ")
    assert str(error.value).count(path.name) == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"widht": 1}, "no parameter 'widht' to set. Did you mean 'width'"),
        ({"width": float("nan")}, "must be a finite number"),
        ({"width": "1,5"}, "parameters.width cannot be set"),
    ],
)
def test_bad_parameters_are_refused(gate, parameters, message):
    with pytest.raises(lw.ModelError, match=message):
        lw.load(gate, parameters=parameters)
