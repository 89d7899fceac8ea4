"""The files that smoothcheck reads and writes: text, tables, the fields' own formats, and saved results."""
