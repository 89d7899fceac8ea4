"""The compiled code of 2-OPT, and the exact arithmetic that it falls back on."""
