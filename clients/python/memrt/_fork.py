"""Lets a forked child drop what belongs to its parent."""

import os
import weakref
from typing import Protocol


class _Inherited(Protocol):
    def after_fork(self) -> None: ...


_watched: weakref.WeakSet[_Inherited] = weakref.WeakSet()


def watch(inherited: _Inherited) -> None:
    """Has its `after_fork` called in each child, for as long as it lives."""
    _watched.add(inherited)


def _in_child() -> None:
    for inherited in list(_watched):
        inherited.after_fork()


os.register_at_fork(after_in_child=_in_child)
