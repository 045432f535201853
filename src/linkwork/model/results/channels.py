"""Finds a world's channels by name or by pattern."""

from __future__ import annotations

import fnmatch
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from linkwork.errors import ModelError
from linkwork.model import checks
from linkwork.model.handles import Handle, UnknownName
from linkwork.model.results import catalogue, derived
from linkwork.model.results.catalogue import Field

if TYPE_CHECKING:
    from linkwork.model.world import World


class Channel(NamedTuple):
    owner: Handle | None  # None for the world's own
    field: Field


Channels = dict[str, Channel]


def unknown_channel(name: object, known: Collection[str]) -> ModelError:
    """The near match is sought among the channels of the nearest owner, since there are many."""
    from difflib import get_close_matches

    owners = {other.partition(".")[0] for other in known}
    near = get_close_matches(str(name).partition(".")[0], owners, n=1)
    choices = [other for other in known if other.partition(".")[0] in near] or list(known)[:1000]
    return UnknownName(f"There is no channel {name!r}. {checks.suggestion(name, choices)}")


def select(world: World, wanted: Any) -> Channels:
    """`t`, and then all channels or those that the names and patterns in `wanted` match."""
    finder = _Finder(world)
    if wanted is None:
        return finder.everything
    if isinstance(wanted, str):
        wanted = [wanted]
    patterns = list(wanted) if checks.is_collection(wanted) else [wanted]
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise checks.refusal("simulate", "channels", "names, such as ['rod.R_*']", wanted)
    chosen: Channels = {}
    for pattern in ("t", *patterns):
        chosen |= finder.matching(pattern)
    return chosen


class _Finder:
    def __init__(self, world: World) -> None:
        self._flat = world._space.flat
        self._groups: list[tuple[Any, Any]] = [
            (world.bodies, lambda _: catalogue.body_fields(self._flat)),
            (world.joints, catalogue.multiplier_fields),
            (world.forces, derived.fields),
            (world.sensors, derived.fields),
            (world.drivers, derived.fields),
            (world.outputs, derived.fields),
            (world.joints, catalogue.joint_fields),
            (world.bodies, catalogue.contact_fields),
        ]

    @cached_property
    def everything(self) -> Channels:
        return self._of_owners(None)

    def matching(self, pattern: str) -> Channels:
        # A plain name is looked up among its possible owners, which is quick in a large world.
        owners = [pattern[:end] for end, letter in enumerate(pattern) if letter == "."]
        if channel := self._of_owners(owners).get(pattern):
            return {pattern: channel}
        names = [name for name in self.everything if fnmatch.fnmatchcase(name, pattern)]
        if not names:
            raise unknown_channel(pattern, self.everything)
        return {name: self.everything[name] for name in names}

    def _of_owners(self, names: list[str] | None) -> Channels:
        found: Channels = {}
        for name, channel in self._listed(names):
            if name in found:
                raise ModelError(
                    f"{found[name].owner} and {channel.owner} both have a channel {name!r}. "
                    "Give one of them another name."
                )
            found[name] = channel
        return found

    def _listed(self, names: list[str] | None) -> Iterator[tuple[str, Channel]]:
        yield "t", Channel(None, catalogue.TIME)
        for things, fields_of in self._groups:
            for name in things if names is None else filter(things.__contains__, names):
                owner = things[name]
                for label, field in fields_of(owner).items():
                    if not self._flat or catalogue.in_plane(label):
                        yield f"{name}.{label}", Channel(owner, field)
        for name, field in catalogue.WORLD.items():
            yield name, Channel(None, field)
