"""Helpers of the guards that mind a session's context, its subagents and its waves."""
