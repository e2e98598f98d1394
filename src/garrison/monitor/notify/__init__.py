"""Tell the user of alerts: one rule for what is due, and a file for each way out."""
