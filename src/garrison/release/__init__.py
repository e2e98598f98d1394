"""Cut a release of any project the same way."""
