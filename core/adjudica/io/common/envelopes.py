"""A model's answer as OpenAI's and Anthropic's services wrap it, in a batch file or a response."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from adjudica.io.cells import as_text
from adjudica.io.common.answers import CUT_OFF, FAILED, REFUSED, quote_start

BATCH_ID = "custom_id"
"""The key under which a batch repeats the user's own name for a request."""
_Fields = Mapping[str, object]
_STOP_FAULTS = {
    "length": CUT_OFF,
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "pause_turn": CUT_OFF,
    "incomplete": CUT_OFF,
    "content_filter": REFUSED,
    "refusal": REFUSED,
    "schema_enforcement_failed": FAILED,
    **dict.fromkeys(("failed", "cancelled", "in_progress", "queued"), FAILED),
}
"""The reasons for stopping, and the statuses, that mean a fault."""


class Reply(NamedTuple):
    """What a service returned for one request."""

    answers: Sequence[str] = ()
    """The arguments of each tool call, or if there is none the model's text."""
    fault: str | None = None


def batch_service(record: object) -> str | None:
    """Return the maker of the service whose batch results have this record as a line."""
    match record:
        case {"custom_id": _, "result": {"type": str()}}:
            return "Anthropic"
        case {"custom_id": _, "response": {"body": _}} | {"custom_id": _, "response": None}:
            return "OpenAI"
    return None


def is_batch_request(record: object) -> bool:
    """Say whether a record is a line of what was sent to a batch service."""
    match record:
        case {"custom_id": _, "url": _, "body": _} | {"custom_id": _, "params": {"messages": _}}:
            return True
    return False


def open_envelope(value: object) -> Reply | None:
    """Return the reply in a line of batch results or in a response, or None for any other value."""
    if not isinstance(value, dict):
        return None
    match value:
        case {"custom_id": _, "result": {"type": "succeeded", "message": message}}:
            return open_envelope(message) or _failure(message)
        case {"custom_id": _, "result": {"type": str(outcome)} as result}:
            return _failure(result.get("error") or outcome)
        case {"custom_id": _, "response": {"body": body}}:
            return open_envelope(body) or _failure(body)
        case {"custom_id": _, "response": None}:
            return _failure(value.get("error"))
        case {"choices": [dict(choice), *_]}:
            return _chat_reply(choice)
        case {"object": "response", "output": list()}:
            return _responses_reply(value)
        case {"type": "message", "content": list(), "stop_reason": reason}:
            blocks = [*_objects(value["content"])]
            calls = [as_text(b.get("input")) for b in blocks if b.get("type") == "tool_use"]
            return _reply(calls, _joined(blocks, "text"), reason)
    return None


def _chat_reply(choice: _Fields) -> Reply:
    """Read a choice of a chat completion, or of a plain one, which has its text and no message."""
    message = stated if isinstance(stated := choice.get("message"), dict) else {}
    functions = [c.get("function") or c.get("custom") for c in _objects(message.get("tool_calls"))]
    calls = [*map(_call_input, _objects(functions or [message.get("function_call")]))]
    content = message.get("content") or choice.get("text")
    text = content if isinstance(content, str) else _joined([*_objects(content)], "text")
    return _reply(calls, text, choice.get("finish_reason"), as_text(message.get("refusal")))


def _responses_reply(response: _Fields) -> Reply:
    if response.get("error"):
        return _failure(response)
    items = [*_objects(response["output"])]
    calls = [
        _call_input(i) for i in items if i.get("type") in ("function_call", "custom_tool_call")
    ]
    messages = (i for i in items if i.get("type") == "message" and i.get("phase") != "commentary")
    parts = [part for message in messages for part in _objects(message.get("content"))]
    is_filtered = response.get("incomplete_details") == {"reason": "content_filter"}
    reason = "content_filter" if is_filtered else response.get("status")
    return _reply(calls, _joined(parts, "text"), reason, _joined(parts, "refusal"))


def _reply(calls: Sequence[str], text: str, reason: object, refusal: str = "") -> Reply:
    if refusal:
        return Reply(fault=f"{REFUSED}: {quote_start(refusal)}")
    kind = _STOP_FAULTS.get(as_text(reason))
    fault = f"{kind}: the service reports {reason}" if kind else None
    return Reply(calls or [text] if kind in (None, CUT_OFF) else (), fault)


def _failure(error: object) -> Reply:
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message")):
        error = inner
    return Reply(fault=f"{FAILED}: {quote_start(as_text(error))}" if error else FAILED)


def _call_input(call: _Fields) -> str:
    return as_text(call.get("arguments", call.get("input")))


def _joined(blocks: Sequence[_Fields], key: str) -> str:
    return "".join(as_text(block.get(key)) for block in blocks)


def _objects(values: object) -> Iterator[_Fields]:
    if isinstance(values, list):
        yield from (value for value in values if isinstance(value, dict))
