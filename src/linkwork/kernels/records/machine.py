"""The record that Python hands to a stage: a world, its islands, and the request."""

from linkwork.kernels.jit.arena import Arena
from linkwork.kernels.jit.declare import Stage, Table
from linkwork.kernels.records.collision import Collision
from linkwork.kernels.records.contacts import Contacts
from linkwork.kernels.records.crew import Crew
from linkwork.kernels.records.island import Island, Stages
from linkwork.kernels.records.readings import (
    BodyReading,
    JointReading,
    Recorder,
    SignalReading,
    WorldReading,
)
from linkwork.kernels.records.system import Graph
from linkwork.kernels.records.world import World


class Machine:
    world: World
    islands: Table[Island]  # row 0 is never alive
    island_count: int  # no island from here on is alive
    meshed: bool  # some island has been laid out for iterating
    sole: int  # an island that is all the world, and that the swift stepper takes with its contacts
    kinematic: Table[int]  # the kinematic bodies
    kinematic_count: int
    arena: Arena  # for the islands' tables
    scratch: Arena  # for planning
    graph: Graph
    collision: Collision
    contacts: Contacts
    crew: Crew
    stages: Stages
    read: "Stage[Machine]"
    advance_contacts: "Stage[Machine]"
    keep_contacts: "Stage[Machine]"
    rouse: "Stage[Machine]"
    sum_contacts: "Stage[Machine]"
    observe: Stage[Island]
    steer: Stage[World]

    step: "Stage[Machine]"
    open: bool  # `step` can be run as it is
    dt: float
    steps: int  # still to take
    attention: bool  # the last step failed, or left news on a joint
    failure: int
    culprit: int
    substeps: int  # the most that an island took in the last step

    source: int  # what to read
    subject: int
    forces: bool
    body_reading: BodyReading
    joint_reading: JointReading
    signal_reading: SignalReading
    world_reading: WorldReading
    recorder: Recorder
