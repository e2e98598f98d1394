"""What a batch would cost, before anything is sent."""

from msgspec import Struct

from garrison.classify.backends import FreeBackend, PaidBackend
from garrison.classify.model import Batch, State, digest
from garrison.classify.tables import Table
from garrison.ledger.batches import BatchStore


class Preview(Struct, frozen=True, kw_only=True):
    """The figures are estimates, since TypeSafe's tokenizer is not public. A text that repeats counts each time."""

    backend: str
    model: str
    total: int
    # The items that have a text and no answer yet.
    to_ask: int
    estimated_tokens: int
    estimated_cost_usd: float
    max_cost_usd: float | None

    def __str__(self) -> str:
        asked = f"{self.to_ask:,} of {self.total:,} items"
        if self.max_cost_usd is None:
            return f"{asked} to classify with {self.model}, at no cost."
        cost = f"an estimated {self.estimated_tokens:,} tokens and {dollars(self.estimated_cost_usd)}"
        short = " It will pause there; see --max-cost." * (self.estimated_cost_usd > self.max_cost_usd)
        return f"{asked} to send to {self.model}: {cost}. The batch's cap is {dollars(self.max_cost_usd)}.{short}"


def dollars(amount: float) -> str:
    if amount >= 0.1 or not amount:
        return f"${amount:,.2f}"
    return f"${amount:.4f}" if amount >= 0.001 else f"${amount:.6f}"


def estimate(store: BatchStore, batch: Batch, backend: FreeBackend | PaidBackend, table: Table) -> Preview:
    paid, classifier = backend if isinstance(backend, PaidBackend) else None, batch.classifier
    to_ask = tokens = 0
    for _, cells in table.rows():
        text = cells[batch.text_at].strip()
        if text and store.state_of(digest(classifier, text)) in (None, State.PENDING):
            to_ask += 1
            tokens += paid.likely_tokens(text) if paid else 0
    return Preview(
        backend=batch.backend,
        model=batch.model,
        total=batch.total,
        to_ask=to_ask,
        estimated_tokens=tokens,
        estimated_cost_usd=batch.limits.cost_usd(tokens),
        max_cost_usd=batch.limits.max_cost_usd if paid else None,
    )
