"""The page in a real Chromium, fed by the real server."""
