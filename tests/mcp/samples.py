import re

BRIEF = {
    "agent": "scout",
    "task": "Find what the cache key omits.",
    "scope": ["cache.py"],
    "output_format": "Findings.",
}
REPORT = {
    "status": "complete",
    "summary": "The cache key omits the locale.",
    "confidence": "high",
    "findings": [
        {"observation": "Only the page.", "location": {"path": "cache.py", "line": 2, "quote": "return page"}}
    ],
}


def assignment_in(text):
    return re.search(r"asg-[0-9a-f]+", text)[0]
