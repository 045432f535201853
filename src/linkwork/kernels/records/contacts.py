"""What the stages that step colliding or sleeping bodies are handed."""

from linkwork.kernels.algebra.rotations import Twist, Wrench
from linkwork.kernels.algebra.vectors import Vec3
from linkwork.kernels.jit.arena import Arena
from linkwork.kernels.jit.declare import Stage, Table
from linkwork.kernels.records.cluster import Cluster
from linkwork.kernels.records.pile import Piles


class Group:
    """An island. Those that manifolds tie together have one root, which speaks for them all."""

    root: int
    islands: int
    bodies: int
    surge: float
    jointed: bool
    lightest: float
    heaviest: float
    awake: bool
    restless: bool  # it may not fall asleep now
    piled: bool
    member: int  # one more than its place in its cluster
    start: int  # its manifolds in `Contacts.order`
    stop: int


class Touch:
    """Two bodies that began or ceased to touch in the step that ended at `time`."""

    time: float
    first: int
    second: int
    begins: bool


class ContactReading:
    first: int
    second: int
    point: Vec3
    normal: Vec3
    force: Vec3
    gap: float


class Burden:
    """What the contacts apply to one body, about its mass centre."""

    mean: Wrench  # over the last step
    held: Wrench  # at its end
    applied: Wrench  # the body's own, while that is added to it


class Contacts:
    active: bool  # shapes collide, or islands may sleep
    arena: Arena  # for one step
    groups: Table[Group]
    order: Table[int]  # the manifolds that were found, group by group
    places: Table[int]  # for each body, one more than its place in a cluster or a pile
    formers: Table[Twist]  # and its twist at the start of the step
    advance_cluster: Stage[Cluster]
    cluster: Cluster
    advance_piles: Stage[Piles]
    piles: Piles
    work: int  # substeps times bodies and points, in this step
    checked: int  # the revision at which all sleepers were known to be unedited

    touches: Table[Touch]  # since Python last asked for steps
    touch_count: int
    resumed: bool  # this call only goes on with one that ran out of room
    touch_room: int  # how many there may be after this step

    summed: int  # the revision that the rest is of
    burdens: Table[Burden]  # for each body
    readings: Table[ContactReading]
    reading_count: int
