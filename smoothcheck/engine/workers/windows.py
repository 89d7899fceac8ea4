"""Windows' own way to end a process with all that it started: a job, which needs no keeper."""

import ctypes
import subprocess
import sys
from collections.abc import Callable

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE, _NO_CRASH_DIALOG = 0x2000, 0x400


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags matter here."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("priorities", ctypes.c_uint32 * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def confine(process: subprocess.Popen[bytes]) -> Callable[[], int]:
    """Puts it in a job that ends when this process does. Returns what ends it sooner, and gives its code."""
    if sys.platform != "win32":
        raise OSError("only Windows has jobs")
    kernel, limits = ctypes.WinDLL("kernel32"), _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
    kernel.AssignProcessToJobObject(job, ctypes.c_void_p(int(process._handle)))

    def end() -> int:
        process.kill()
        kernel.CloseHandle(job)
        return process.wait()

    return end
