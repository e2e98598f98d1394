"""A small help desk, with model-written and model-labelled texts."""

import csv
from pathlib import Path

from garrison import classify

RUBRIC = """\
name = "desk"
version = 1
instructions = "Route the message."

[[category]]
name = "bug"
include = ["Something is broken"]
exclude = ["A wrong charge"]
examples = [
    "The app crashes when I open it",
    "I get an error when I save a file",
    "The page freezes after the update",
    "The app shows a blank screen at startup",
    "Saving fails with an error message",
    "The program crashed and lost my work",
]

[[category]]
name = "billing"
examples = [
    "I was charged twice this month",
    "Please send me the invoice for March",
    "I want a refund of my last payment",
    "Why did my subscription price go up?",
    "My card was charged the wrong amount",
    "Where can I download my invoices?",
]

[[category]]
name = "account"
examples = [
    "I forgot my password",
    "How do I change my email address?",
    "Please delete my account",
    "I cannot log in to my account",
    "The password reset email never came",
    "How do I change my user name?",
]
"""
UNSEEN = {
    "It crashes every time I press save": "bug",
    "You took the payment from my card two times": "billing",
    "I need to reset my password": "account",
    "The screen freezes and shows an error": "bug",
    "Can I get a copy of last year's invoice?": "billing",
    "Close my account, please": "account",
}
QUICKLY = {"backend": "typesafe", "requests_per_minute": 1e6}
QUICK_FLAGS = "--backend", "typesafe", "--rate", "1000000"


def numbered(count, name="bug"):
    return [f"{name} {number}" for number in range(count)]


def write_csv(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return Path(path)


def write_items(texts, path="items.csv"):
    return write_csv(path, ["text"], [[text] for text in texts])


def read_csv(path, **options):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, **options))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def relax(rubric):
    edit(rubric, "instructions =", 'review_policy = "uncertain"\ninstructions =')


def states(batch=None):
    return [str(result.state) for result in classify.results(batch)]


def counts(status):
    return {str(state): count for state, count in status.counts.items() if count}
