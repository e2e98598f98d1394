"""The commands: a file each, which parses, calls and renders. Each imports what it needs when it runs."""
