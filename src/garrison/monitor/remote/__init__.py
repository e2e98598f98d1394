"""Remote hosts: following them from here, and what `garrison stream` does at their end."""
