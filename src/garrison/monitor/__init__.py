"""Drive the sensors through the reducer."""
