"""The back end that runs on this machine."""
