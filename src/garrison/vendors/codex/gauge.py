"""A hook's glance at a Codex rollout.

OpenAI's servers encrypt the message of `spawn_agent`, and then only the task's name can be read.
"""

from garrison.vendors import gauging as g
from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event

# How a Fernet token begins.
_ENCRYPTED = "gAAAAA"


class CodexGauge(g.Gauge):
    def fill(self, transcript: str) -> g.Fill:
        fill = g.Fill()
        for record in g.last_records(transcript, b'"input_tokens"', b'"model_context_window"', b'"compacted"'):
            payload = p.table(record, "payload")
            if record.get("type") == "compacted" and not fill.tokens:
                break
            if record.get("type") == "token_usage_record":
                fill.tokens = fill.tokens or p.number(p.table(payload, "usage"), "input_tokens")
            elif record.get("type") == "event_msg":
                info = p.table(payload, "info")
                fill.tokens = fill.tokens or p.number(p.table(info, "last_token_usage"), "input_tokens") or None
                fill.window = fill.window or p.number(info or payload, "model_context_window")
            if fill.tokens and fill.window:
                break
        return fill

    def task(self, transcript: str) -> str | None:
        """It follows the copy of the parent's history, which may hold the parent's own task."""
        header = p.table(next(g.first_records(transcript, b'"session_meta"'), {}), "payload")
        own_from = p.number(header, "subagent_history_start_ordinal") or 0
        for record in g.first_records(transcript, b'"agent_message"', b'"UserMessage"', b'"user_message"'):
            if (p.number(record, "ordinal") or 0) < own_from:
                continue
            payload = p.table(record, "payload")
            if record.get("type") == "response_item" and payload.get("type") == "agent_message":
                message = p.joined(p.text(part, "encrypted_content") for part in g.tables(payload.get("content")))
                message = message or g.text_of(payload.get("content")).partition("Payload:\n")[2]
                return _readable(message, (p.text(payload, "recipient") or "").rpartition("/")[2])
            if payload.get("type") == "user_message":
                return p.text(payload, "message")
            if (item := p.table(payload, "item")).get("type") == "UserMessage":
                return g.text_of(item.get("content"))
        return None

    def task_given(self, event: Event) -> str | None:
        if event.tool_name != "spawn_agent":
            return None
        return _readable(event.text or "", p.text(event.arguments, "task_name") or "")

    def hides_task(self, event: Event) -> bool:
        return event.tool_name == "spawn_agent" and (event.text or "").startswith(_ENCRYPTED)

    def ends_wait(self, event: Event) -> bool:
        return event.tool_name == "wait_agent" and '"timed_out":true' not in (event.output or "").replace(" ", "")

    def new_replies(self, event: Event, transcript: str | None, cursor: str) -> tuple[int, str]:
        def reply_id(record: "p.Json") -> str | None:
            payload = p.table(record, "payload")
            is_own = record.get("type") == "token_usage_record" and payload.get("thread_id") == event.agent
            return p.text(payload, "response_id") if is_own else None

        return g.count_replies(transcript or "", cursor, b'"token_usage_record"', reply_id)


def _readable(message: str, task_name: str) -> str:
    """A task's name may hold no hyphen, so an underscore stands for one."""
    return task_name.replace("_", "-") if message.startswith(_ENCRYPTED) else message


GAUGE = CodexGauge()
