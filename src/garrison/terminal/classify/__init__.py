"""What `garrison classify` shows."""
