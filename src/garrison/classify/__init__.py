"""Screen many items against a rubric: a choice among fixed categories, with probabilities.

Bad input raises `UserError`. A batch that stops early raises nothing: its `Status` says why. Where a function takes a
batch, that is its id, the start of it, or the path of its output or items; None is the last one used.
"""

from garrison.classify.costs import Preview
from garrison.classify.keeping import batches, export, forget, results, review, status
from garrison.classify.model import Limits, Listener, Result, State, Status
from garrison.classify.reviewing import Review
from garrison.classify.rubric import Category, Rubric, load_rubric
from garrison.classify.running import UnfinishedError, preview, resume, run, validate
from garrison.classify.scoring import Validation
from garrison.classify.template import init

__all__ = [
    "Category",
    "Limits",
    "Listener",
    "Preview",
    "Result",
    "Review",
    "Rubric",
    "State",
    "Status",
    "UnfinishedError",
    "Validation",
    "batches",
    "export",
    "forget",
    "init",
    "load_rubric",
    "preview",
    "results",
    "resume",
    "review",
    "run",
    "status",
    "validate",
]
