"""Screen many items against a rubric."""
