"""Which body each reduced joint carries."""

from collections.abc import Iterator

from linkwork.kernels.engine.tree_plan import Branch


class Branches:
    """A forest over the rows of bodies and joints."""

    def __init__(self) -> None:
        self.of: dict[int, Branch] = {}  # by joint
        self.inboard: dict[int, int] = {}  # by body: the joint that carries it
        self.outboard: dict[int, set[int]] = {}  # by body: the joints that it carries

    def age(self, joint: int) -> int:
        return self.of[joint].age

    def add(self, joint: int, branch: Branch) -> None:
        self.of[joint], self.inboard[branch.outer] = branch, joint
        self.outboard.setdefault(branch.inner, set()).add(joint)

    def remove(self, joint: int) -> Branch:
        branch = self.of.pop(joint)
        del self.inboard[branch.outer]
        self.outboard[branch.inner].remove(joint)
        if not self.outboard[branch.inner]:
            del self.outboard[branch.inner]
        return branch

    def touch(self, body: int) -> bool:
        """Whether a reduced joint is on this body, which is not the ground."""
        return body in self.inboard or (body != 0 and body in self.outboard)

    def toward_root(self, body: int) -> Iterator[int]:
        """The joints from a body to its root."""
        while body in self.inboard:
            yield self.inboard[body]
            body = self.of[self.inboard[body]].inner

    def root(self, body: int) -> int:
        while body in self.inboard:
            body = self.of[self.inboard[body]].inner
        return body

    def hangs_from(self, body: int, root: int) -> bool:
        """Whether a body is in a root's tree. It takes no longer than a walk through that tree."""
        steps = zip(self.toward_root(body), self.beyond(self.on(root)), strict=False)
        return body == root or any(self.of[joint].inner == root for joint, _ in steps)

    def reroot(self, body: int) -> None:
        """Make a body the root of its tree."""
        for joint in reversed(list(self.toward_root(body))):
            inner, outer, reverse, freedom, age = self.remove(joint)
            self.add(joint, Branch(outer, inner, not reverse, freedom, age))

    def on(self, body: int) -> list[int]:
        """The joints that a body carries, in the order they were added."""
        return sorted(self.outboard.get(body, ()), key=self.age)

    def beyond(self, joints: list[int]) -> Iterator[tuple[int, Branch]]:
        """These joints and all that they carry, depth-first."""
        waiting = joints[::-1]
        while waiting:
            joint = waiting.pop()
            yield joint, self.of[joint]
            waiting += self.on(self.of[joint].outer)[::-1]

    def copy(self) -> "Branches":
        twin = Branches()
        for joint, branch in self.of.items():
            twin.add(joint, branch)
        return twin
