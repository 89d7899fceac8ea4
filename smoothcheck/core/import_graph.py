"""Which source files some code depends on, and their hashes.

The cache of compiled kernels and a measurement's folder both need to notice a change to any of them.
"""

import ast
import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path


def _statements(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """At any depth. Unlike `ast.walk` it stays out of expressions, which hold no import."""
    for node in nodes:
        yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, block, ()))


@functools.lru_cache(1024)
def _imports(source: bytes) -> list[tuple[int, str]]:
    """Each name that may be a module, after the number of dots before it."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    found = []
    for node in _statements(tree.body):
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = ("", *(alias.name for alias in node.names))
            found += [(node.level, f"{node.module or ''}.{name}") for name in names]
    return found


def _imported_files(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    for level, name in _imports(file.read_bytes()):
        for folder in file.parents[level - 1 : level] if level else roots:
            module = folder.joinpath(*name.split("."))
            yield from (
                found.resolve() for found in (Path(f"{module}.py"), module / "__init__.py") if found.is_file()
            )


def with_imports(
    files: Iterable[Path], roots: Callable[[Path], Sequence[Path]], follows: Callable[[Path], bool]
) -> set[Path]:
    """The files, and those of the kind to follow that they import, however indirectly.

    `roots(file)` gives the folders in which a file's absolute imports are looked for.
    """
    found = set(files)
    queue = list(found)
    while queue:
        file = queue.pop()
        fresh = set(filter(follows, _imported_files(file, roots(file)))) - found
        found |= fresh
        queue += fresh
    return found


def hashes(files: Iterable[Path]) -> list[str]:
    """Line ends are left out, as git changes them from one platform to another."""
    return sorted(hashlib.sha256(file.read_bytes().replace(b"\r", b"")).hexdigest() for file in files)
