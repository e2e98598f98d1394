"""What the tests share: writers of vendors' files, and ways to run Garrison."""
