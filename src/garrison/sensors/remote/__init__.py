"""Observations from another machine, through the user's own `ssh`."""
