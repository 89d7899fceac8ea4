"""Markdown tables of measurements, and the hardware that they were taken on."""

import os
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version

import cpuinfo
from tabulate import tabulate


def markdown(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return tabulate(rows, headers, tablefmt="github", disable_numparse=True)


def figure(value: float) -> str:
    """Three significant digits, never with an exponent at the sizes met here."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def hardware() -> str:
    cpu = cpuinfo.get_cpu_info()
    vectors = [flag.upper() for flag in ("avx2", "avx512f") if flag in cpu.get("flags", ())]
    return ", ".join(
        [
            cpu.get("brand_raw", platform.machine()),
            f"{os.cpu_count()} cores",
            *vectors,
            platform.system(),
            f"Python {platform.python_version()}",
            f"NumPy {version('numpy')}",
            f"numba {version('numba')}",
        ]
    )
