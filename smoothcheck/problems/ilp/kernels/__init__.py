"""The compiled code: the dynamic program, and the linear algebra behind the widths."""
