"""The folder of a run: what was asked, each finished point, and the centres and failing instances."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.types import Instance
from smoothcheck.engine.calls import Rule
from smoothcheck.engine.measure.cells import Finished
from smoothcheck.engine.measure.context import Context, GridPoint
from smoothcheck.engine.measure.migration import as_released, released_digests
from smoothcheck.engine.measure.provenance import digest
from smoothcheck.engine.measure.results import Cell, Comparison, Failure, Measurement, record
from smoothcheck.engine.sealed import VERSION, checksum, read_sealed, write_centre, write_sealed
from smoothcheck.formats import saved as saved_files
from smoothcheck.formats.text import write_atomically

_RUN, _SUMMARY, _TABLE = "run.json", "measurement.json", "cells.csv"
_CELLS, _INSTANCES = "cells", "centres"
_PARTS = {"cells": Cell, "comparisons": Comparison, "failures": Failure}


def _stem(point: GridPoint) -> str:
    return f"size-{point.size}-sigma-{point.sigma!r}"


def read_cells(path: Path, run: str, point: GridPoint) -> Finished:
    """A finished point of the run with this checksum."""
    keys: dict[str, type] = {"run": str, "size": int, "sigma": float} | dict.fromkeys(_PARTS, list)
    body = read_sealed(path, "cells", keys)
    if (body["run"], body["size"], body["sigma"]) != (run, *point):
        raise InputError(f"{path}: from a run with other settings or code; delete it to measure it again")
    return Finished(point, *([kind(**fields) for fields in body[key]] for key, kind in _PARTS.items()))


def _changes(earlier: dict[str, Any], identity: dict[str, Any]) -> list[str]:
    changes = [
        f"other settings ({name} was {earlier['settings'].get(name)}, and is now {value})"
        for name, value in identity["settings"].items()
        if earlier["settings"].get(name) != value
    ]
    if earlier["instances"] != identity["instances"]:
        changes.append("other instances for --around or --start")
    same_names = all(
        earlier["settings"].get(key) == identity["settings"][key] for key in ("problem", "targets")
    )
    if same_names and earlier["code"] != identity["code"]:
        changes.insert(0, "other code (a variant, the problem or smoothcheck has changed)")
    return changes


class Store:
    """Claims a folder for this run, or finds that it belongs to an earlier run of the very same.

    `context` is what to go on with. It differs from the one given only in a folder of an earlier release.
    """

    def __init__(self, folder: Path, context: Context) -> None:
        self._folder, self.context = folder, context
        functions = [t.name if isinstance(t, Rule) else t.source.value for t in context.targets]
        code = digest(context.problem, *functions)
        if not (folder / _RUN).exists():
            self._claim(self._identity(code))
            return
        earlier = read_sealed(folder / _RUN, "run", {"settings": dict, "instances": str, "code": str})
        self._run = earlier["checksum"]
        if earlier["code"] != code and earlier["code"] in released_digests(context, functions):
            code = earlier["code"]
            self.context, earlier["settings"] = as_released(context, earlier["settings"])
        if changes := _changes(earlier, self._identity(code)):
            raise InputError(f"{folder} holds a run with {changes[0]}: choose another --out")

    def _identity(self, code: str) -> dict[str, Any]:
        return {
            "settings": saved_files.encode(record(self.context.plan)),
            "instances": checksum([start.centre for start in self.context.starts]),
            "code": code,
        }

    def _claim(self, identity: dict[str, Any]) -> None:
        for path in (self._folder / name for name in (_SUMMARY, _TABLE, _CELLS, _INSTANCES)):
            if path.exists():
                raise InputError(f"{path} exists and is not from a measurement: choose another --out")
        self._run = checksum(identity)
        write_sealed(self._folder / _RUN, "run", identity)

    def _path(self, point: GridPoint) -> Path:
        return self._folder / _CELLS / f"{_stem(point)}.json"

    def load(self, point: GridPoint) -> Finished | None:
        return read_cells(self._path(point), self._run, point) if self._path(point).exists() else None

    def save(self, finished: Finished) -> None:
        body = {"run": self._run, **finished.point._asdict()}
        body |= {key: [vars(item) for item in getattr(finished, key)] for key in _PARTS}
        write_sealed(self._path(finished.point), "cells", body)

    def with_files(self, finished: Finished) -> Finished:
        """Saves the centres and the failing instances, each as a file for `--around` or `--start`."""
        point = finished.point
        cells = [
            dataclasses.replace(cell, centre_file=self._save_instance(cell.target, point, "", cell.centre))
            for cell in finished.cells
        ]
        failures = [
            dataclasses.replace(fail, file=self._save_instance(fail.target, point, "-failure", fail.instance))
            for fail in finished.failures
        ]
        return Finished(point, cells, finished.comparisons, failures)

    def _save_instance(self, target: str, point: GridPoint, suffix: str, instance: Instance) -> str:
        name = re.sub(r"[^A-Za-z0-9_]+", "-", target.rpartition(":")[2])[:40]
        number = self.context.plan.targets.index(target) + 1
        path = self._folder / _INSTANCES / f"{number}-{name}-{_stem(point)}{suffix}.json"
        write_centre(path, self.context.plan.problem, instance)
        return str(path)

    def conclude(self, measurement: Measurement, table: str) -> None:
        summary = saved_files.dumps("measurement", VERSION, measurement.to_json())
        write_atomically(self._folder / _SUMMARY, summary)
        write_atomically(self._folder / _TABLE, table)
