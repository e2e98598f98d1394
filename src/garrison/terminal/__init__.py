"""The World in a terminal."""
