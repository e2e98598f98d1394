"""What the lease rule needs beyond its hot path, and the API behind `garrison lease`."""
