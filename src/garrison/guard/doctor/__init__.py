"""Say whether the guards work: from the files (`checkup`), and by running the real CLIs (`live`)."""
