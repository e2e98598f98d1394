"""A made-up colony, told to the real reducer. It reads and writes nothing."""
