"""The sealed files of a measurement. A checksum shows any damage, so what is read can be trusted."""

import hashlib
import json
from pathlib import Path
from typing import Any

from smoothcheck.core.errors import InputError
from smoothcheck.core.problem import Problem
from smoothcheck.core.types import Instance
from smoothcheck.formats import saved as saved_files
from smoothcheck.formats.text import read_text, write_atomically

VERSION = 1


def checksum(data: Any) -> str:
    return hashlib.sha256(json.dumps(saved_files.encode(data)).encode()).hexdigest()


def write_sealed(path: Path, kind: str, body: dict[str, Any]) -> None:
    write_atomically(path, saved_files.dumps(kind, VERSION, body | {"checksum": checksum(body)}))


def read_sealed(path: Path, kind: str, keys: dict[str, type]) -> dict[str, Any]:
    """`keys` are all those of the body that was written, in the same order."""
    body = saved_files.load(path, kind, VERSION, keys | {"checksum": str})
    if body["checksum"] != checksum({key: body[key] for key in keys}):
        raise InputError(f"{path}: damaged: its contents do not match its checksum")
    return body


def write_centre(path: Path, problem: str, instance: Instance) -> None:
    write_sealed(path, "centre", {"problem": problem, "instance": instance})


def read_centre(path: Path, problem: Problem) -> Instance | None:
    """A saved centre, or None if the file does not say that it is one."""
    if path.suffix.lower() != ".json" or '"smoothcheck centre"' not in read_text(path):
        return None
    body = read_sealed(path, "centre", {"problem": str, "instance": dict})
    if body["problem"] != problem.name:
        raise InputError(f"{path}: a centre for {body['problem']!r}, not for {problem.name!r}")
    return body["instance"]
