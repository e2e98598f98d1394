"""Run the real agent CLIs at no cost: a scripted model on loopback, and a scratch home that points at it."""
