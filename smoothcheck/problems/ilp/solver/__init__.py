"""The Python that drives the kernels: `solve`, the widths of a matrix, and guesses at narrow trees."""
