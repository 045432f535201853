"""A published problem in Exudyn, at a fixed step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import exudyn
import numpy as np
from exudyn import itemInterface as item
from exudyn.rigidBodyUtilities import AngularVelocity2EulerParameters_t
from scipy.spatial.transform import Rotation

LOCKED = {
    "revolute": [1, 1, 1, 1, 1, 0],
    "prismatic": [1, 1, 0, 1, 1, 1],
    "universal": [1, 1, 1, 0, 0, 1],
}
PIN = [1, 1, 0, 0, 0, 0]  # closes a loop in the x-y plane without a redundant row


class Setup(NamedTuple):
    steps: int  # from one sample to the next
    lie: bool = False  # rotation vectors on the Lie group, in place of Euler parameters
    index2: bool = False  # the trapezoidal rule on velocities, in place of generalized-alpha
    singular: bool = False  # a solver that takes redundant rows
    planar: bool = False  # or else loops closed by pins

    def __str__(self) -> str:
        return ", ".join(name for name in self._fields[1:] if getattr(self, name)) or "default"


def _joint_axes(joint: dict[str, Any]) -> np.ndarray:
    axis = np.array(joint["axis"])
    if "axis2" in joint:
        return np.column_stack([axis, joint["axis2"], np.cross(axis, joint["axis2"])])
    normal = np.linalg.svd([axis])[2][1]
    return np.column_stack([normal, np.cross(axis, normal), axis])


def _node(body: dict[str, Any], turn: Rotation, lie: bool) -> Any:
    spin = body["angular_velocity"]
    if lie:
        return item.NodeRigidBodyRotVecLG(
            referenceCoordinates=[*body["position"], *turn.as_rotvec()],
            initialVelocities=[*body["velocity"], *turn.inv().apply(spin)],
        )
    rate = AngularVelocity2EulerParameters_t(spin, body["orientation"])
    return item.NodeRigidBodyEP(
        referenceCoordinates=body["position"] + body["orientation"],
        initialVelocities=[*body["velocity"], *rate],
    )


def _build(system: Any, problem: dict[str, Any], setup: Setup) -> Any:
    """Gives the probe's sensor."""
    bodies = {"ground": (system.AddObject(item.ObjectGround()), np.zeros(3), np.eye(3))}
    for name, body in problem["bodies"].items():
        turn = Rotation.from_quat(body["orientation"], scalar_first=True)
        node, inertia = system.AddNode(_node(body, turn, setup.lie)), body["inertia"] + [0, 0, 0]
        rigid = item.ObjectRigidBody(mass=body["mass"], inertia=inertia, nodeNumber=node)
        number = system.AddObject(rigid)
        bodies[name] = number, np.array(body["position"]), turn.as_matrix()
        weighed = system.AddMarker(item.MarkerBodyMass(bodyNumber=number))
        system.AddLoad(
            item.LoadMassProportional(markerNumber=weighed, loadVector=problem["gravity"])
        )

    def marker(name: str, at: Any, axes: Any = None) -> Any:
        number, centre, own = bodies[name]
        turn = own.T if axes is None else own.T @ axes
        frame = exudyn.HT(rotation=turn, translation=(at - centre) @ own)
        return system.AddMarker(item.MarkerBodyRigid(bodyNumber=number, localHT=frame))

    hung = {"ground"}
    for joint in problem["joints"].values():
        pair = joint["body1"], joint["body2"]
        locked = PIN if setup.planar and hung >= set(pair) else LOCKED[joint["type"]]
        hung |= set(pair)
        markers = [marker(name, joint["location"], _joint_axes(joint)) for name in pair]
        system.AddObject(item.ObjectJointGeneric(markerNumbers=markers, constrainedAxes=locked))
    for spring in problem["springs"].values():
        markers = [marker(spring[f"body{end}"], spring[f"point{end}"]) for end in (1, 2)]
        gains = {key: spring[key] for key in ("stiffness", "damping")}
        system.AddObject(
            item.ObjectConnectorSpringDamper(
                markerNumbers=markers, referenceLength=spring["rest_length"], **gains
            )
        )
    for torque in problem["torques"].values():
        turned = marker(torque["body"], bodies[torque["body"]][1])
        system.AddLoad(item.LoadTorqueVector(markerNumber=turned, loadVector=torque["torque"]))
    number, centre, own = bodies[problem["probe"]["body"]]
    sensor = item.SensorBody(
        bodyNumber=number,
        localPosition=list((problem["probe"]["point"] - centre) @ own),
        outputVariableType=exudyn.OutputVariableType.Position,
        storeInternal=True,
        writeToFile=False,
    )
    return system.AddSensor(sensor)


def prepare(problem: dict[str, Any], setup: Setup) -> Callable[[], np.ndarray]:
    """A function that runs the problem once, and gives its probe's path."""
    exudyn.config.printToConsole = False
    container, settings = exudyn.SystemContainer(), exudyn.SimulationSettings()
    system = container.AddSystem()
    probe = _build(system, problem, setup)
    system.Assemble()
    times = np.linspace(0, problem["end_time"], len(problem["path"]))
    settings.solution.file.write, settings.solution.sensors.writePeriod = False, times[1]
    settings.linearSolver.solverType = exudyn.LinearSolverType.EigenDense
    settings.linearSolver.ignoreSingularJacobian = setup.singular
    integration, kinds = settings.timeIntegration, exudyn.DynamicSolverType
    integration.endTime, integration.numberOfSteps = times[-1], setup.steps * (len(times) - 1)
    integration.adaptiveStep = False

    def run(_owner: Any = container) -> np.ndarray:
        kind = kinds.TrapezoidalIndex2 if setup.index2 else kinds.GeneralizedAlpha
        system.SolveDynamic(settings, solverType=kind)
        rows = np.array(system.GetSensorStoredData(probe))
        return rows[abs(rows[:, :1] - times).argmin(axis=0), 1:]

    return run
