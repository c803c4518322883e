"""The part of the music folders that a scan has to look at."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Scope:
    folders: frozenset[bytes] = frozenset()  # the files in these
    trees: frozenset[bytes] = frozenset()  # and everything under these
    is_everything: bool = False

    def __or__(self, other: "Scope") -> "Scope":
        if self.is_everything or other.is_everything:
            return EVERYTHING
        return Scope(self.folders | other.folders, self.trees | other.trees)

    def holds(self, folder: bytes) -> bool:
        """Whether the files in a folder belong to it."""
        return (
            self.is_everything
            or folder in self.folders
            or os.path.join(folder, b"").startswith(self._starts)
        )

    def leads_into(self, folder: bytes) -> bool:
        """Whether a walk has to enter a folder."""
        return self.holds(folder) or folder in self._above

    @cached_property
    def _starts(self) -> tuple[bytes, ...]:
        return tuple(os.path.join(tree, b"") for tree in self.trees)

    @cached_property
    def _above(self) -> set[bytes]:
        return {parent for folder in self.folders | self.trees for parent in _parents(folder)}


EVERYTHING, NOTHING = Scope(is_everything=True), Scope()


def _parents(path: bytes) -> Iterator[bytes]:
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)
