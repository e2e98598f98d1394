"""The operating system's processes."""
