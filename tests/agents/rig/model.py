"""A scripted model, served on loopback."""

import json
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rig.apis import Api, Call, Json, Reply

Step = Call | Callable[["Model"], Call | None]
"""A call, or a function that makes one when its time comes. With none, it tries to end the turn."""


class Model(ThreadingHTTPServer):
    """Makes one call of the script for each request of the main conversation, then ends the turn.

    Side requests, as for titles and summaries, offer one tool at most and get plain text.
    """

    def __init__(self, api: Api, script: Mapping[str, Step]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.api = api
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        self._steps = list(script.items())
        self._ids: dict[str, str] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def answer(self, path: str, body: Json) -> tuple[int, Reply]:
        if not path.lower().endswith(self.api.endpoint):
            status = 200 if "tokens" in path.lower() else 404
            return status, Reply.plain({"input_tokens": 1, "totalTokens": 1})
        with self._lock:
            self.requests.append(body)
            call, call_id = None, f"call_{len(self.requests):04}"
            if len(self.api.tools(body)) > 1 and self._steps:
                name, step = self._steps.pop(0)
                self._ids[name] = call_id
                call = step if isinstance(step, Call) else step(self)
            return 200, self.api.reply(path, body, call, call_id)

    def result(self, name: str) -> str:
        """What the model got back for the script's call of this name, as JSON text."""
        for request in self.requests:
            for result_id, result in self.api.results(request):
                # Gemini CLI may put the tool's name before the id.
                if self._ids[name] in result_id:
                    return json.dumps(result)
        raise LookupError(f"the model got no result for `{name}`")

    def offered(self) -> set[str]:
        """The names of the tools that the main conversation was offered."""
        offers = [self.api.tools(request) for request in self.requests]
        return {tool["name"] for tools in offers if len(tools) > 1 for tool in tools}

    def saw(self, text: str) -> bool:
        return any(text in json.dumps(request) for request in self.requests)


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        status, reply = self.server.answer(self.path.split("?")[0], json.loads(body or "{}"))
        data = reply.text.encode()
        self.send_response(status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass
