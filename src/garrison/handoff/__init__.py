"""Handoffs that can be checked."""
