"""Between MPS or LP files and instances."""

from smoothcheck.problems.ilp.files.models import export, read, solve_file

__all__ = ["export", "read", "solve_file"]
