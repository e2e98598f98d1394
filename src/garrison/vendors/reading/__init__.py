"""The machinery that the vendors' readers share. It knows no vendor."""
