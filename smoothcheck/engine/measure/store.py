"""The folder of a run: what was asked, each finished spot, and the centres and failing instances."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from smoothcheck.core import storage
from smoothcheck.core.errors import InputError
from smoothcheck.core.measurement import Cell, Comparison, Failure, Measurement, record
from smoothcheck.core.types import Instance
from smoothcheck.engine.measure.bench import Bench, Spot
from smoothcheck.engine.measure.cells import Finished
from smoothcheck.engine.measure.files import VERSION, checksum, read_sealed, write_centre, write_sealed
from smoothcheck.engine.measure.provenance import digest

_RUN, _SUMMARY, _TABLE = "run.json", "measurement.json", "cells.csv"
_CELLS, _INSTANCES = "cells", "centres"
_PARTS = {"cells": Cell, "comparisons": Comparison, "failures": Failure}


def _stem(spot: Spot) -> str:
    return f"size-{spot.size}-sigma-{spot.sigma!r}"


def read_cells(path: Path, run: str, spot: Spot) -> Finished:
    """A finished spot of the run with this checksum."""
    keys: dict[str, type] = {"run": str, "size": int, "sigma": float} | dict.fromkeys(_PARTS, list)
    body = read_sealed(path, "cells", keys)
    if (body["run"], body["size"], body["sigma"]) != (run, *spot):
        raise InputError(f"{path}: from a run with other settings or code; delete it to measure it again")
    return Finished(spot, *([kind(**fields) for fields in body[key]] for key, kind in _PARTS.items()))


class Store:
    """Claims a folder for this run, or finds that it belongs to an earlier run of the very same."""

    def __init__(self, folder: Path, bench: Bench) -> None:
        self._folder, self._plan = folder, bench.plan
        functions = [target if isinstance(target, str) else target.source.value for target in bench.targets]
        identity = {
            "settings": storage.encode(record(bench.plan)),
            "instances": checksum([start.centre for start in bench.starts]),
            "code": digest(bench.problem, *functions),
        }
        self._run = checksum(identity)
        if (folder / _RUN).exists():
            self._insist_on(identity)
            return
        for name in (_SUMMARY, _TABLE, _CELLS, _INSTANCES):
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} exists and is not from a measurement: choose another --out"
                )
        write_sealed(folder / _RUN, "run", identity)

    def _insist_on(self, identity: dict[str, Any]) -> None:
        keys: dict[str, type] = {"settings": dict, "instances": str, "code": str}
        earlier = read_sealed(self._folder / _RUN, "run", keys)
        changes = [
            f"other settings ({name} was {earlier['settings'].get(name)}, and is now {value})"
            for name, value in identity["settings"].items()
            if earlier["settings"].get(name) != value
        ]
        if earlier["instances"] != identity["instances"]:
            changes.append("other instances for --around or --start")
        if earlier["code"] != identity["code"]:
            changes.append("other code (a variant, the problem or smoothcheck has changed)")
        if changes:
            raise InputError(f"{self._folder} holds a run with {changes[0]}: choose another --out")

    def _path(self, spot: Spot) -> Path:
        return self._folder / _CELLS / f"{_stem(spot)}.json"

    def load(self, spot: Spot) -> Finished | None:
        return read_cells(self._path(spot), self._run, spot) if self._path(spot).exists() else None

    def save(self, finished: Finished) -> None:
        body = {"run": self._run, **finished.spot._asdict()}
        body |= {key: [vars(item) for item in getattr(finished, key)] for key in _PARTS}
        write_sealed(self._path(finished.spot), "cells", body)

    def with_files(self, finished: Finished) -> Finished:
        """Saves the centres and the failing instances, each as a file for `--around` or `--start`."""
        spot = finished.spot
        cells = [
            dataclasses.replace(cell, centre_file=self._save_instance(cell.target, spot, "", cell.centre))
            for cell in finished.cells
        ]
        failures = [
            dataclasses.replace(fail, file=self._save_instance(fail.target, spot, "-failure", fail.instance))
            for fail in finished.failures
        ]
        return Finished(spot, cells, finished.comparisons, failures)

    def _save_instance(self, target: str, spot: Spot, suffix: str, instance: Instance) -> str:
        name = re.sub(r"[^A-Za-z0-9_]+", "-", target.rpartition(":")[2])[:40]
        number = self._plan.targets.index(target) + 1
        path = self._folder / _INSTANCES / f"{number}-{name}-{_stem(spot)}{suffix}.json"
        write_centre(path, self._plan.problem, instance)
        return str(path)

    def conclude(self, measurement: Measurement, table: str) -> None:
        summary = storage.dumps("measurement", VERSION, measurement.to_json())
        storage.write_atomically(self._folder / _SUMMARY, summary)
        storage.write_atomically(self._folder / _TABLE, table)
