"""The live page and its API, on loopback only."""
