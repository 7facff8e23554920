"""The wire formats of the model APIs that the agents speak."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]
FINAL_TEXT = "Done."


@dataclass(frozen=True)
class Call:
    """A tool call by the model. Text in place of arguments is for a free-form tool."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Reply:
    content_type: str
    text: str

    @staticmethod
    def plain(value: Json) -> "Reply":
        return Reply("application/json", json.dumps(value))

    @staticmethod
    def stream(events: list[Json]) -> "Reply":
        names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        frames = (f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, events, strict=True))
        return Reply("text/event-stream", "".join(frames))


class Api(Protocol):
    endpoint: str
    """How the path of a request for a reply ends, in lower case."""

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        """Each tool result in a request, with the id of its call."""

    def tools(self, body: Json) -> list[Json]:
        """The tools that a request offers, each with its `name`."""

    def reply(self, path: str, body: Json, call: Call | None, call_id: str) -> Reply:
        """A reply that makes the call, or without one ends the turn."""


class Anthropic:
    endpoint = "/messages"

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        for message in body.get("messages", []):
            for block in message["content"] if isinstance(message["content"], list) else []:
                if block.get("type") == "tool_result":
                    yield block["tool_use_id"], block.get("content")

    def tools(self, body: Json) -> list[Json]:
        return list(body.get("tools", []))

    def reply(self, path: str, body: Json, call: Call | None, call_id: str) -> Reply:
        block: Json = {"type": "text", "text": FINAL_TEXT}
        opening: Json = {**block, "text": ""}
        delta = {"type": "text_delta", "text": FINAL_TEXT}
        if call:
            block = {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.arguments}
            opening = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        stop = {"stop_reason": "tool_use" if call else "end_turn"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message: Json = {
            "id": f"msg_{call_id}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model"),
            "content": [],
            "usage": usage,
        }
        if not body.get("stream"):
            return Reply.plain({**message, "content": [block], **stop})
        return Reply.stream(
            [
                {"type": "message_start", "message": message},
                {"type": "content_block_start", "index": 0, "content_block": opening},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": stop, "usage": usage},
                {"type": "message_stop"},
            ]
        )


class Google:
    endpoint = "generatecontent"

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        for content in body.get("contents", []):
            for part in content.get("parts", []):
                if answer := part.get("functionResponse"):
                    yield answer.get("id", ""), answer.get("response")

    def tools(self, body: Json) -> list[Json]:
        groups = body.get("tools", [])
        return [tool for group in groups for tool in group.get("functionDeclarations", [])]

    def reply(self, path: str, body: Json, call: Call | None, call_id: str) -> Reply:
        part: Json = {"text": FINAL_TEXT}
        if call:
            part = {"functionCall": {"id": call_id, "name": call.tool, "args": call.arguments}}
        chunk = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2},
        }
        return Reply.stream([chunk]) if ":stream" in path else Reply.plain(chunk)


class OpenAi:
    endpoint = "/responses"

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        for item in body.get("input", []):
            if item.get("type", "").endswith("call_output"):
                yield item["call_id"], item.get("output")

    def tools(self, body: Json) -> list[Json]:
        # A tool without a name runs at the provider.
        named = (tool for tool in body.get("tools", []) if "name" in tool)
        return [tool for entry in named for tool in entry.get("tools", [entry])]

    def reply(self, path: str, body: Json, call: Call | None, call_id: str) -> Reply:
        item: Json
        if not call:
            content = [{"type": "output_text", "text": FINAL_TEXT}]
            item = {"type": "message", "role": "assistant", "id": call_id, "content": content}
        elif isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "input": call.arguments}
        else:
            item = {"type": "function_call", "arguments": json.dumps(call.arguments)}
        if call:
            item |= {"call_id": call_id, "name": call.tool, "namespace": call.namespace}
        response = {"id": f"resp_{call_id}"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        done = {**response, "status": "completed", "output": [item], "usage": usage}
        return Reply.stream(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": done},
            ]
        )


class ChatCompletions:
    endpoint = "/chat/completions"

    def results(self, body: Json) -> Iterator[tuple[str, object]]:
        for message in body.get("messages", []):
            if message.get("role") == "tool":
                yield message["tool_call_id"], message.get("content")

    def tools(self, body: Json) -> list[Json]:
        return [tool["function"] for tool in body.get("tools") or []]

    def reply(self, path: str, body: Json, call: Call | None, call_id: str) -> Reply:
        message: Json = {"role": "assistant", "content": FINAL_TEXT}
        if call:
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            made = {"index": 0, "id": call_id, "type": "function", "function": function}
            message = {"role": "assistant", "tool_calls": [made]}
        finish = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        head = {"id": f"chat_{call_id}", "created": 1, "model": body.get("model")}
        if not body.get("stream"):
            choices = [{**finish, "message": message}]
            return Reply.plain(
                {**head, "object": "chat.completion", "choices": choices, "usage": usage}
            )
        head["object"] = "chat.completion.chunk"
        chunks = Reply.stream(
            [
                {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
                {**head, "choices": [{**finish, "delta": {}}], "usage": usage},
            ]
        )
        return Reply(chunks.content_type, f"{chunks.text}data: [DONE]\n\n")
