"""Sending a task to a sweep's workers, which may not have the user's files."""

import sys
from functools import cached_property, lru_cache
from typing import Any

import cloudpickle

from bayestom.core.digests import is_installed
from bayestom.core.errors import BayestomError
from bayestom.task.task import Task


class Parcel:
    """A task that pickles with the code of its model. A worker opens it once, and so compiles it once."""

    def __init__(self, task: Task) -> None:
        self.task = task

    @cached_property
    def _pickled(self) -> bytes:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if name not in registered
            and getattr(module, "__name__", None) == name
            and isinstance(file := getattr(module, "__file__", None), str)
            and not is_installed(file)
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(self.task)
        except Exception as error:  # a user's object may fail in any way when it is pickled
            raise BayestomError(f"the task cannot be sent to workers ({error}). Use workers=1.") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def __reduce__(self) -> tuple[Any, ...]:
        return _open, (self._pickled,)


@lru_cache(maxsize=16)
def _open(pickled: bytes) -> Parcel:
    return Parcel(cloudpickle.loads(pickled))
