"""Measurements of the speed and memory targets. `scripts/benchmark` runs them."""
