"""What ties the swift stepper to a world."""

from linkwork.kernels.jit.declare import Opaque, Ref, Stage, Table
from linkwork.kernels.records.collision import Collision
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.machine import Machine
from linkwork.kernels.records.swift import Push, Swift, Tempo

MOST_PUSHES = 8
STOP = -1  # as the `second` of a `Touch`: its `first` is a joint, which came to a stop


class Solo:
    """An island that the swift stepper can take. It is a cache, like the island."""

    machine: Ref[Machine]
    island: Ref[Island]
    cover: Stage[Swift]
    swift: Swift
    tempo: Tempo
    pushes: Table[Push]  # room for the swift's
    shaped: bool  # the swift's constants were taken from the island
    fit: bool  # and it is a tree for this stepper
    lent: bool  # it stands in for a lane, which stays one whatever masses it is given
    settled: bool  # this step began by closing the joints
    revision: int  # the world's, as the last swift step left it
    tick: int
    awaited: int  # the tick of the next step, unless one has been taken without a look at it


class Solos:
    """All of one world."""

    machine: Ref[Machine]
    cover_one: Stage[Swift]
    meet_rows_one: Stage[Swift]
    filters: Collision  # for its rules alone. Its arena holds the solos too
    count: int
    rowed: bool  # one has ties or sites
    like: Table[Solo]  # these two are empty, and stand for their types
    opaque: Table[Opaque]
