"""The chat completions wire format, in which several CLIs talk to a scripted model."""

import json
from collections.abc import Callable

from garrison.vendors.script import Action, Json, Reply, Request, Response, Say, event_stream, texts


def prompts(request: Request) -> list[str]:
    messages = request.body.get("messages", []) if request.body.get("tools") else []
    return [text for message in messages if message["role"] == "user" for text in texts(message["content"])]


def responder(tool_for: Callable[[Action], tuple[str, Json]]) -> Callable[[Request, Reply], Response]:
    def respond(request: Request, reply: Reply) -> Response:
        message: Json = {"role": "assistant"}
        if isinstance(reply.action, Say):
            message["content"] = reply.action.text
        else:
            name, arguments = tool_for(reply.action)
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"index": 0, "id": f"call_{reply.id}", "type": "function", "function": function}]
        choice = {"index": 0, "finish_reason": "stop" if "content" in message else "tool_calls"}
        tokens = reply.prompt_tokens
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        common = {"id": reply.id, "created": 0, "model": request.body.get("model"), "usage": usage}
        if not request.body.get("stream"):
            whole = {**common, "object": "chat.completion", "choices": [{**choice, "message": message}]}
            return Response("application/json", json.dumps(whole))
        chunk = {**common, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
        return event_stream([chunk], last="data: [DONE]\n\n")

    return respond
