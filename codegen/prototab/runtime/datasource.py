"""Google Charts' data source protocol, version 0.6, for any web framework."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .outputs import csv, gviz
from .outputs.gviz import dumps
from .outputs.markup import html_table, script_safe
from .table import Table, as_str

_DEFAULT_HANDLER = "google.visualization.Query.setResponse"
# The handler's name is run by the browser, so it may be nothing but a name.
_HANDLER = r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*"
_SAME_ORIGIN = ("x-datasource-auth", "http-x-datasource-auth")


class Request(NamedTuple):
    out: str
    req_id: str
    handler: str | None
    """None for bare JSON."""


class Response(NamedTuple):
    body: bytes
    content_type: str


def parse_tqx(tqx: str | None) -> Request:
    """Reads `key:value;key:value`. It checks nothing, and skips keys that it does not know."""
    pairs = (part.partition(":") for part in (tqx or "").split(";"))
    options = {key.strip().lower(): value.strip() for key, _, value in pairs}
    return Request(
        out=options.get("out", "").lower() or "json",
        req_id=options.get("reqid") or "0",
        handler=options.get("responsehandler") or _DEFAULT_HANDLER,
    )


def gviz_response(
    table: Table[Any],
    tqx: str | None = None,
    headers: Mapping[str, Any] | None = None,
    *,
    public: bool = False,
) -> Response:
    """The body and content type that answer a request with this `tqx` parameter.

    `headers` are the request's, or a WSGI environ. From a page of the same origin, Google's client
    sends `X-DataSource-Auth`, and then takes only bare JSON. Without that header the JSON is a
    script, which any site can load with its visitor's cookies; so only a `public` table is sent.

    A request that cannot be served gets the protocol's error response, not an exception.
    """
    request = parse_tqx(tqx)
    names = headers.keys() if headers else ()
    if any(name.lower().replace("_", "-") in _SAME_ORIGIN for name in names):
        request = request._replace(handler=None)
    if request.handler and not re.fullmatch(_HANDLER, request.handler, re.ASCII):
        safe = request._replace(handler=_DEFAULT_HANDLER)
        return _error(safe, "invalid_request", "responseHandler must be the name of a function")
    if request.out == "json" and request.handler and not public:
        message = "this table is not public: send X-DataSource-Auth, from a page of the same origin"
        return _error(request, "access_denied", message)
    table = table.compute()
    if request.out == "json":
        return _call(request, b'"status":"ok","table":' + b"".join(gviz.encode(table)))
    if request.out == "csv":
        return Response(table.to_csv().encode(), "text/csv; charset=utf-8")
    if request.out == "tsv-excel":
        text = "\ufeff" + as_str(csv.encode(table, separator="\t"))
        return Response(text.encode("utf-16-le"), "text/tab-separated-values; charset=utf-16")
    if request.out == "html":
        page = f'<!doctype html><meta charset="utf-8">{html_table(table)}'
        return Response(page.encode(), "text/html; charset=utf-8")
    return _error(request, "not_supported", "out must be json, csv, html or tsv-excel")


def _error(request: Request, reason: str, message: str) -> Response:
    errors = dumps([{"reason": reason, "message": message}])
    return _call(request, b'"status":"error","errors":' + errors)


def _call(request: Request, members: bytes) -> Response:
    req_id = dumps(request.req_id.encode(errors="replace").decode())
    answer = script_safe(b'{"version":"0.6","reqId":%b,%b}' % (req_id, members))
    if request.handler is None:
        return Response(answer, "application/json; charset=utf-8")
    body = b"%b(%b);" % (request.handler.encode(), answer)
    return Response(body, "text/javascript; charset=utf-8")
