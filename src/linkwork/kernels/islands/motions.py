"""Which prescribed motion is at fault when an island cannot go on."""

from linkwork.kernels.jit.declare import kernel
from linkwork.kernels.records.island import Island
from linkwork.kernels.records.world import DriveKind


@kernel
def most_loaded_motion(island: Island) -> int:
    """Its joint, as of the last solve; 0 if there is no motion."""
    joint, most = 0, -1.0
    for law in island.laws:
        axis = island.world.axes[law.axis]
        if axis.drive == DriveKind.MOTION and not abs(law.impulse) / law.scale <= most:
            joint, most = axis.joint, abs(law.impulse) / law.scale
    return joint
