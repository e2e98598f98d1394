"""A hook's glance at a Claude Code transcript."""

from garrison.vendors import gauging as g
from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event

_PROMPT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeGauge(g.Gauge):
    def fill(self, transcript: str) -> g.Fill:
        for row in g.last_records(transcript, b'"usage"', b'"compact_boundary"'):
            # Old versions put subagents' rows into the parent's file.
            if row.get("isSidechain"):
                continue
            if row.get("subtype") == "compact_boundary":
                break
            message = _reply(row)
            if tokens := sum(p.number(p.table(message, "usage"), name) or 0 for name in _PROMPT_TOKENS):
                model = p.text(message, "model")
                long_window = "[1m]" if (p.text(row, "requestedModel") or "").endswith("[1m]") else ""
                return g.Fill(tokens, model and model + long_window)
        return g.Fill()

    def task(self, transcript: str) -> str | None:
        prompts = (row for row in g.first_records(transcript, b'"user"') if row.get("type") == "user")
        return next((g.text_of(p.table(row, "message").get("content")) for row in prompts), None)

    def new_replies(self, event: Event, transcript: str | None, cursor: str) -> tuple[int, str]:
        return g.count_replies(transcript or "", cursor, b'"assistant"', lambda row: p.text(_reply(row), "id"))


def _reply(row: "p.Json") -> "p.Json":
    message = p.table(row, "message")
    return message if row.get("type") == "assistant" and message.get("model") != "<synthetic>" else {}


GAUGE = ClaudeGauge()
