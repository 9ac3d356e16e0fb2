"""The campaign file: one SQLite database whose entries only grow."""
