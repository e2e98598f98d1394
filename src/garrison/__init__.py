"""Garrison: see what your CLI coding agents are doing, and when they need you."""

__version__ = "0.1.0"
