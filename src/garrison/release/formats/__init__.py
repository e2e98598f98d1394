"""Where each kind of file keeps the project's version."""
