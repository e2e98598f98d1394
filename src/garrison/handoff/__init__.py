"""Handoffs that can be checked. The Python API is `garrison.handoff.api`.

Nothing is imported here, so that a hook pays only for the module that it uses.
"""
