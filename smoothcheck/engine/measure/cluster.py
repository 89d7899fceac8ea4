"""Has a Dask cluster do the work, a unit to a task.

Each task starts its own contained worker process, so a variant's hang or crash never reaches Dask's.
"""

import contextlib
import copy
import dataclasses
import functools
import pickle
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import cloudpickle

from smoothcheck.core.errors import InputError
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.loading import Named
from smoothcheck.engine.measure.batches import Unit
from smoothcheck.engine.measure.context import Context
from smoothcheck.engine.measure.local import Local
from smoothcheck.engine.measure.provenance import own_digest
from smoothcheck.engine.origins import is_users
from smoothcheck.engine.variant import Variant

T = TypeVar("T")

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 120


def _by_value(named: Named[T]) -> Named[T]:
    """Only smoothcheck's own names are sure to mean the same on another machine."""
    return named if (named.spec or "").startswith("smoothcheck.") else Named(named.value)


def _shipped(target: Variant | Rule) -> Variant | Rule:
    if isinstance(target, Variant):
        target = copy.copy(target)
        target.source = _by_value(target.source)
    return target


def pack(context: Context) -> bytes:
    """The context with the user's functions inside it, and all that they use from the user's other files."""
    context = dataclasses.replace(
        context, named=_by_value(context.named), targets=tuple(map(_shipped, context.targets))
    )
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and is_users(file) and module.__name__ == name and name not in registered:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(context))
        except Exception as error:
            raise InputError(f"cannot send the variant to the cluster: {error}") from None


def _do_there(unit: bytes, parcel: bytes, engine: str) -> Any:
    """An `InputError` is returned, as Dask would log a raised one as a fault of its own."""
    try:
        if engine != own_digest():
            raise InputError(
                "the cluster's workers have another version of smoothcheck: install the same one"
            )
        try:
            context = pickle.loads(parcel)
        except ImportError as error:
            raise InputError(f"the cluster's workers lack what the variant needs: {error}") from None
        with contextlib.closing(Local(context, jobs=1)) as local:
            [result] = local.do([pickle.loads(unit)])
    except InputError as error:
        return error
    return result


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install smoothcheck with its extra named dask") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


class Cluster:
    """Connects when there is first work to do, and stays connected until it is closed."""

    def __init__(self, context: Context, address: str) -> None:
        self._context, self._address, self._stack = context, address, contextlib.ExitStack()

    def close(self) -> None:
        self._stack.close()

    @functools.cached_property
    def _client(self) -> Any:
        return self._stack.enter_context(_connect(self._address))

    def do(self, units: Sequence[Unit[T]]) -> Iterator[T]:
        """Yields each unit's result as it is finished. Dask gives the units of a lost worker to another."""
        if not units:
            return
        parcel, engine, client = pack(self._context), own_digest(), self._client
        from distributed import KilledWorker, as_completed

        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            futures = [client.submit(_do_there, pickle.dumps(u), parcel, engine, pure=False) for u in units]
            for future in as_completed(futures, loop=client.loop):
                if isinstance(result := future.result(), InputError):
                    raise result
                yield result
        except (CancelledError, KilledWorker, OSError, ImportError) as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(f"the cluster at {self._address} could not finish the run: {cause}") from None
