"""Sprints: each task goes through fresh workers, and ends as a patch that the supervisor has proven.

`drafting` turns a plan into a `Sprint`, `supervisor` takes that through its phases, and `account` tells of it.
"""
