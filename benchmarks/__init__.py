"""Run them all with `python -m benchmarks`, or some by name."""
