"""The bottom floor: errors, settings, paths and git, shared by everything above."""
