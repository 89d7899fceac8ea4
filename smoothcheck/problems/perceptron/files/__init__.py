"""Users' tables and svmlight files: `datasets` reads and solves them, with a `certificate` either way."""
