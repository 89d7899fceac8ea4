"""Saved files: versioned JSON, exact to the bit, and holding data only."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from smoothcheck.core.errors import InputError
from smoothcheck.formats.text import read_text


def encode(value: Any) -> Any:
    """Arrays, scalars, lists and dicts as strict JSON data. `repr` of a float is exact."""
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.name, "shape": list(value.shape), "data": encode(value.ravel().tolist())}
    if isinstance(value, dict):
        return {str(key): encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"cannot save a {type(value).__name__}: instances hold arrays, lists, numbers and text")


def _decode(data: dict[str, Any]) -> Any:
    if data.keys() == {"dtype", "shape", "data"}:
        if np.dtype(data["dtype"]).kind not in "biuf":
            raise ValueError(f"arrays of {data['dtype']} are not allowed")
        return np.array(data["data"], dtype=data["dtype"]).reshape(data["shape"])
    return float(data["float"]) if data.keys() == {"float"} else data


def dumps(kind: str, version: int, body: dict[str, Any]) -> str:
    """The text of a saved file: one top-level key a line."""
    items = encode({"format": f"smoothcheck {kind}", "version": version} | body).items()
    return "{\n" + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in items) + "\n}\n"


def load(path: Path, kind: str, version: int, keys: dict[str, type]) -> dict[str, Any]:
    """A saved file of this kind with these keys. A damaged, foreign or newer one is refused by name."""
    text = read_text(path)
    try:
        body = json.loads(text, object_hook=_decode)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not a smoothcheck {kind} ({error})") from None
    if not isinstance(body, dict) or body.get("format") != f"smoothcheck {kind}":
        raise InputError(f"{path}: not a smoothcheck {kind}")
    if isinstance(body.get("version"), int) and body["version"] > version:
        raise InputError(
            f"{path}: format version {body['version']} is newer than this release reads ({version})"
        )
    for key, expected in ({"version": int} | keys).items():
        if not isinstance(body.get(key), expected):
            raise InputError(f"{path}: damaged: {key!r} is missing or not a {expected.__name__}")
    return body
