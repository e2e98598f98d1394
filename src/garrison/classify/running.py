"""Start, resume and score batches."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from os import PathLike
from pathlib import Path

import msgspec

from garrison.base.errors import UserError
from garrison.classify import records, replies
from garrison.classify.backends import PaidBackend
from garrison.classify.choosing import LOCAL, Choice, choose, choose_again
from garrison.classify.costs import Preview, estimate
from garrison.classify.exporting import check_target, content_hashes, refresh_out, write_results
from garrison.classify.labelled import as_table, not_for_local, read_labelled
from garrison.classify.loading import draft_batch, joined, load_items, open_batch, stored_path, with_limits
from garrison.classify.model import STUCK, WAITING, Batch, Listener, State, Status
from garrison.classify.outcomes import status_of
from garrison.classify.records import Which
from garrison.classify.rubric import Rubric, as_if_loaded, load_rubric
from garrison.classify.scoring import Validation, bar_for, guesses_of, keep_validation, refuse_overlap, score
from garrison.classify.tables import Table, open_table
from garrison.classify.tracking import Tracker
from garrison.classify.working import work
from garrison.ledger.batches import BatchStore, batch_store
from garrison.world.terms import BatchState

Pathish = str | PathLike[str]


class UnfinishedError(UserError):
    """A gold set cannot be scored, since some of its items have no answer."""

    def __init__(self, status: Status) -> None:
        hint = f"Finish it with `garrison classify resume {status.batch}`, then validate again."
        super().__init__(f"Batch {status.batch}, which holds the gold set, is not finished.", hint=hint)
        self.status = status


def run(
    rubric: Pathish | Rubric,
    items: Pathish | Sequence[str],
    out: Pathish | None = None,
    *,
    backend: str = LOCAL,
    model: Pathish | None = None,
    text_column: str = "text",
    encoding: str | None = None,
    listener: Listener | None = None,
    **limits: float,
) -> Status:
    """Classify a file, a folder or a list of texts. Called again with the same, it goes on where it stopped."""
    listener = listener or Listener()
    with batch_store(listener.on_note) as store:
        checked, table, choice, draft = _plan(
            store, rubric, items, out, backend, model, text_column, encoding, listener
        )
        if out is not None:
            draft = msgspec.structs.replace(draft, out=stored_path(Path(out)), out_hashes=content_hashes(Path(out)))
        batch = _start(store, draft, checked, choice, table, limits, listener)
        if draft.out and draft.out != batch.own_out:
            # A worker that joined later has named another output.
            write_results(store, batch, Path(draft.out))
            if batch.own_out is None:
                return status_of(store, batch)
        return _finish(store, batch, listener)


def preview(
    rubric: Pathish | Rubric,
    items: Pathish | Sequence[str],
    out: Pathish | None = None,
    *,
    backend: str = LOCAL,
    model: Pathish | None = None,
    text_column: str = "text",
    encoding: str | None = None,
    listener: Listener | None = None,
    **limits: float,
) -> Preview:
    """Check all that `run` checks, and estimate its cost. Nothing is sent or stored, and no key is needed."""
    listener = listener or Listener()
    with batch_store(listener.on_note) as store:
        _, table, choice, draft = _plan(store, rubric, items, out, backend, model, text_column, encoding, listener)
        return estimate(store, joined(store, draft, limits), choice.backend, table)


def resume(
    batch: Which = None,
    *,
    resend: Collection[str] = (),
    skip: Collection[str] = (),
    listener: Listener | None = None,
    **limits: float,
) -> Status:
    """Go on with the untouched items. Those in the states named by `resend` are asked again, and may be paid twice."""
    listener = listener or Listener()
    if not {*resend} <= {*STUCK, State.SKIPPED} or not {*skip} <= {*STUCK} - {*resend}:
        hint = f"Name each of {', '.join(STUCK)} at most once. Skipped items can be resent too."
        raise UserError("Items in that state cannot be resent or skipped, or not both.", hint=hint)
    with batch_store(listener.on_note) as store, ExitStack() as stack:
        found = records.find_batch(store, batch)
        found = records.change(store, found.id, limits=with_limits(found.limits, limits), paused_because=None)
        replies.deliver(store, found.id)
        counts, choice = status_of(store, found).counts, None
        if any(counts[State(state)] for state in (*WAITING, *resend)):
            choice = choose_again(records.rubric_of(store, found), found)
            stack.enter_context(_connected(choice, found))
        with store.writing():
            for old, new in (dict.fromkeys(resend, State.PENDING) | dict.fromkeys(skip, State.SKIPPED)).items():
                store.move(found.id, old, new)
        if choice:
            with store.present(found.id) as worker:
                found = found if found.loaded else load_items(store, found, _table_again(found))
                found = work(store, found, choice.backend, worker, listener)
        else:
            Tracker(store, found, listener).count()
        return _finish(store, found, listener)


def validate(
    rubric: Pathish | Rubric,
    gold: Pathish,
    *,
    precision: float = 0.95,
    backend: str = LOCAL,
    model: Pathish | None = None,
    text_column: str = "text",
    encoding: str | None = None,
    listener: Listener | None = None,
    **limits: float,
) -> Validation:
    """Score a gold set. The result replaces any earlier one for this rubric, back end and model."""
    listener = listener or Listener()
    if not 0 < precision < 1:
        raise UserError(f"A precision of {precision:g} cannot be shown.", hint="Give a share below 1, such as 0.95.")
    with batch_store(listener.on_note) as store:
        checked = _checked(store, rubric, listener)
        labelled = read_labelled(Path(gold), checked.names, listener.on_note, text_column, encoding)
        refuse_overlap(checked, labelled, str(gold))
        if backend == LOCAL and any(each.from_typesafe for each in labelled):
            raise not_for_local(str(gold))
        table, choice = as_table(str(gold), labelled), _chosen(checked, backend, model, listener)
        draft = draft_batch(checked, choice, table, 0, Path(gold), is_gold=True)
        batch = _start(store, draft, checked, choice, table, limits, listener)
        if (status := status_of(store, batch)).state is not BatchState.FINISHED:
            raise UnfinishedError(status)
        if not (guesses := list(guesses_of(store, batch))):
            hint = f"Run `garrison classify resume {batch.id} --resend skipped`."
            raise UserError("Every item of the gold set was skipped.", hint=hint)
        validation = score(guesses, checked.names, batch, precision)
        keep_validation(store, batch.classifier, validation)
        return validation


def _checked(store: BatchStore, given: Pathish | Rubric, listener: Listener) -> Rubric:
    rubric = as_if_loaded(given) if isinstance(given, Rubric) else load_rubric(given, on_note=listener.on_note)
    records.check_version(store, rubric)
    return rubric


def _chosen(rubric: Rubric, backend: str, model: Pathish | None, listener: Listener) -> Choice:
    choice = choose(rubric, backend, model)
    if backend == LOCAL:
        examples = rubric.examples
        listener.on_note(
            f"The local back end learns from the category names and the examples ({len(examples):,}). "
            "It does not read instructions or criteria."
        )
        if bare := len({*rubric.names} - {example.label for example in examples}):
            listener.on_note(f"Categories with no example ({bare:,} of {len(rubric.names):,}) are often missed.")
    return choice


def _plan(
    store: BatchStore,
    given: Pathish | Rubric,
    items: Pathish | Sequence[str],
    out: Pathish | None,
    backend: str,
    model: Pathish | None,
    text_column: str,
    encoding: str | None,
    listener: Listener,
) -> tuple[Rubric, Table, Choice, Batch]:
    """Every check of a run, in one place, so that a preview cannot pass what the run would refuse."""
    rubric = _checked(store, given, listener)
    if out is not None:
        inputs = given, items, rubric.examples_file
        check_target(Path(out), [Path(each) for each in inputs if isinstance(each, str | PathLike)])
    if isinstance(items, str | PathLike):
        source, table = Path(items), open_table(Path(items), [text_column], encoding)
    else:
        source, table = None, Table.of(list(items), text_column)
    for note in table.notes:
        listener.on_note(note)
    choice = _chosen(rubric, backend, model, listener)
    draft = draft_batch(rubric, choice, table, table.index(text_column), source)
    return rubric, table, choice, msgspec.structs.replace(draft, encoding=encoding, bar=bar_for(store, rubric, draft))


def _start(
    store: BatchStore,
    draft: Batch,
    rubric: Rubric,
    choice: Choice,
    table: Table,
    limits: Mapping[str, float],
    listener: Listener,
) -> Batch:
    planned = joined(store, draft, limits)
    if isinstance(choice.backend, PaidBackend):
        listener.on_note(str(estimate(store, planned, choice.backend, table)))
    with _connected(choice, planned), store.present(draft.id) as worker:
        batch = open_batch(store, draft, rubric, limits)
        replies.deliver(store, batch.id)
        batch = batch if batch.loaded else load_items(store, batch, table)
        return work(store, batch, choice.backend, worker, listener)


@contextmanager
def _connected(choice: Choice, batch: Batch) -> Iterator[None]:
    """Before anything changes, so that a missing key leaves all as it was."""
    with ExitStack() as stack:
        if isinstance(choice.backend, PaidBackend):
            stack.enter_context(closing(choice.backend)).connect(batch.limits)
        yield


def _table_again(batch: Batch) -> Table:
    if not batch.is_from_here:
        problem = f"Batch {batch.id} does not have all its items yet, and they are on {batch.machine}."
        raise UserError(problem, hint="Wait until they are stored, or resume it there.")
    if batch.items is None or batch.is_gold:
        problem = f"Batch {batch.id} was cut off before its items were stored."
        raise UserError(problem, hint="Start it again as you did the first time. Nothing was sent.")
    return open_table(Path(batch.items), [batch.columns[batch.text_at]], batch.encoding)


def _finish(store: BatchStore, batch: Batch, listener: Listener) -> Status:
    refresh_out(store, batch.id, listener.on_note)
    return status_of(store, batch)
