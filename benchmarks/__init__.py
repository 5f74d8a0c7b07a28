"""Speed and scale, side by side in one run: `python -m benchmarks`. docs/benchmarks.md gives the method."""
