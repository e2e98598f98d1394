"""A hook's glance at a Gemini CLI log."""

import os

from garrison.base.files import stamp
from garrison.vendors import gauging as g
from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event

SUMMARY = "<state_snapshot>"
SUMMARY_TAKEN = "Got it. Thanks for the additional context!"
_SOME_SUBAGENT = "unknown"
_MAX_SIBLINGS = 20


class GeminiGauge(g.Gauge):
    def fill(self, transcript: str) -> g.Fill:
        for record in g.last_records(transcript, b'"gemini"', SUMMARY.encode()):
            for message in reversed(g.tables(p.table(record, "$set").get("messages")) or [record]):
                if tokens := p.number(p.table(message, "tokens"), "input"):
                    return g.Fill(tokens, p.text(message, "model"))
                text = g.text_of(message.get("content"))
                if text.lstrip().startswith(SUMMARY) if message.get("type") == "user" else text == SUMMARY_TAKEN:
                    return g.Fill()
        return g.Fill()

    def actor(self, event: Event) -> tuple[str | None, str | None]:
        """A subagent's hooks look like its parent's. The call is in the last reply of whichever made it."""
        if event.agent or not (event.tool and event.transcript):
            return event.agent, event.agent_transcript
        folder = os.path.join(os.path.dirname(event.transcript), event.session)
        calls = _scheduled(event.transcript) if os.path.isdir(folder) else []
        is_delegating = any(call.get("name") == "invoke_agent" for call in calls)
        if not is_delegating or event.tool_name == "invoke_agent" or _is_among(event, calls):
            return None, None
        logs = sorted((entry.path for entry in os.scandir(folder)), key=lambda log: -(stamp(log) or (0, 0, 0))[2])
        log = next((log for log in logs[:_MAX_SIBLINGS] if _is_among(event, _scheduled(log))), None)
        return os.path.basename(log).removesuffix(".jsonl") if log else _SOME_SUBAGENT, log

    def task(self, transcript: str) -> str | None:
        prompts = (record for record in g.first_records(transcript, b'"user"') if record.get("type") == "user")
        return next((g.text_of(record.get("content")) for record in prompts), None)

    def new_replies(self, event: Event, transcript: str | None, cursor: str) -> tuple[int, str]:
        def reply_id(record: "p.Json") -> str | None:
            return p.text(record, "id") if record.get("type") == "gemini" else None

        return g.count_replies(transcript or "", cursor, b'"gemini"', reply_id)


def _scheduled(log: str) -> "list[p.Json]":
    reply = next((record for record in g.last_records(log, b'"gemini"') if record.get("type") == "gemini"), {})
    return [call for call in g.tables(reply.get("toolCalls")) if call.get("status") == "scheduled"]


def _is_among(event: Event, calls: "list[p.Json]") -> bool:
    return any(call.get("args") == event.arguments for call in calls)


GAUGE = GeminiGauge()
