"""The back ends by name. Each is imported only when it is chosen, since each needs its own extra."""

import os
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.classify.backends import FreeBackend, PaidBackend
from garrison.classify.labelled import TYPESAFE
from garrison.classify.model import Batch
from garrison.classify.rubric import Rubric

LOCAL = "local"


class Choice(NamedTuple):
    name: str
    backend: FreeBackend | PaidBackend
    folder: Path | None = None


def choose(rubric: Rubric, name: str, model: str | os.PathLike[str] | None) -> Choice:
    """`model` is a folder for the local back end, and a name for TypeSafe."""
    if name == TYPESAFE:
        from garrison.classify.typesafe import TypeSafeBackend

        return Choice(name, TypeSafeBackend(rubric, None if model is None else os.fspath(model)))
    if name != LOCAL:
        raise UserError(f"There is no back end `{name}`.", hint=f"Use {LOCAL} or {TYPESAFE}.")
    from garrison.classify.local.backend import LocalBackend

    given = model or os.environ.get("GARRISON_MODEL_DIR")
    folder = Path(given).expanduser() if given else None
    return Choice(name, LocalBackend(rubric, folder), folder)


def choose_again(rubric: Rubric, batch: Batch) -> Choice:
    folder = batch.model_folder if batch.is_from_here else None
    choice = choose(rubric, batch.backend, batch.model if batch.backend == TYPESAFE else folder)
    if choice.backend.model != batch.model:
        raise UserError(
            f"Batch {batch.id} began with the model {batch.model}, and the one here is {choice.backend.model}.",
            hint="Put that model back, or start a new batch with `garrison classify run`.",
        )
    return choice
