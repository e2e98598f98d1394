"""What the telemetry rule stores, and how it finds the agent's process."""
