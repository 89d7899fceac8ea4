"""The public functions. They resolve names, run the engine and write the reports."""
