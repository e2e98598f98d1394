"""Tokens and cost of past sessions, from an index that is kept up to date with the vendors' transcripts."""
