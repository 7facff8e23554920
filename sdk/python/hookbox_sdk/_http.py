"""`Host.fetch` over wasi:http. Only a component that wants the grant `http` imports this."""

from collections.abc import Mapping
from contextlib import suppress
from string import punctuation
from urllib.parse import quote, urlsplit

from componentize_py_types import Err, Ok
from wit_world.imports import outgoing_handler, streams
from wit_world.imports import wasi_http_types as http

from .plugin import Response

_SCHEMES: dict[str, http.Scheme] = {"http": http.Scheme_Http(), "https": http.Scheme_Https()}
# What is already escaped stays as it is.
_UNESCAPED = "".join(set(punctuation) - set('"<>`'))
# The most that WASI takes in one blocking write.
_WRITE_SIZE = 4096
_READ_SIZE = 1 << 16


def fetch(url: str, method: str, headers: Mapping[str, str], body: bytes) -> Response:
    request = _request(url, method, headers)
    outgoing = request.body()
    try:
        with outgoing_handler.handle(request, None) as pending:
            _send(outgoing, body)
            with pending.subscribe() as arrival:
                arrival.block()
            answer = pending.get()
        assert isinstance(answer, Ok), "it has arrived, and is taken once"
        if isinstance(answer.value, Err):
            raise answer.value
        return _receive(answer.value.value)
    except Err as fault:
        code = fault.value
        cause = code.value if isinstance(code, http.ErrorCode_InternalError) else _name(code)
        raise ConnectionError(f"cannot call {urlsplit(url).hostname}: {cause}") from None


def _request(url: str, method: str, headers: Mapping[str, str]) -> http.OutgoingRequest:
    parts = urlsplit(url)
    if parts.scheme not in _SCHEMES or not parts.hostname:
        raise ValueError("an address must start with http:// or https:// and a host")
    if not all(isinstance(text, str) for pair in headers.items() for text in pair):
        raise TypeError("the names and values of headers are text")
    try:
        fields = http.Fields.from_list([(name, value.encode()) for name, value in headers.items()])
    except Err as fault:
        raise ValueError(f"a header cannot be sent: {_name(fault.value)}") from None
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    request = http.OutgoingRequest(fields)
    try:
        request.set_method(http.Method_Other(method.upper()))
        request.set_scheme(_SCHEMES[parts.scheme])
        request.set_authority(parts.netloc)
        request.set_path_with_query(quote(path, safe=_UNESCAPED))
    except Err:
        raise ValueError("the method or the address is not valid") from None
    return request


def _send(outgoing: http.OutgoingBody, body: bytes) -> None:
    # The stream closes early if the request has failed, and the answer then says why.
    with suppress(Err), outgoing.write() as stream:
        for start in range(0, len(body), _WRITE_SIZE):
            stream.blocking_write_and_flush(body[start : start + _WRITE_SIZE])
    http.OutgoingBody.finish(outgoing, None)


def _receive(response: http.IncomingResponse) -> Response:
    headers: dict[str, str] = {}
    body = bytearray()
    with response, response.consume() as incoming, incoming.stream() as stream:
        with response.headers() as fields:
            for name, value in fields.entries():
                text = value.decode(errors="replace")
                headers[name] = f"{headers[name]}, {text}" if name in headers else text
        try:
            while True:
                body += stream.blocking_read(_READ_SIZE)
        except Err as end:
            if not isinstance(end.value, streams.StreamError_Closed):
                raise
        return Response(response.status(), bytes(body), headers)


def _name(case: object) -> str:
    """`DestinationNotFound`, for an `ErrorCode_DestinationNotFound`."""
    return type(case).__name__.partition("_")[2]
