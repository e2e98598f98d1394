"""What each vendor loads before the first word, and what of it is wasted."""
