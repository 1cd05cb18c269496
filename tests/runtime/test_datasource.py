"""Google Charts' data source protocol."""

import csv
import io
import json

import gviz_api
import pytest

from support.depot import HOSTILE


@pytest.fixture
def table(stock, sample):
    sample.items.add(name=f"{HOSTILE}\t\u2028")
    return stock.tables(sample)["items"]


def call(response):
    text = response if isinstance(response, str) else response.body.decode()
    handler, _, argument = text.removesuffix(");").partition("(")
    return handler, json.loads(argument)


@pytest.mark.parametrize("tqx", ["", "reqId:7", "out:json;reqId:3;responseHandler:app.$on_2"])
def test_json_is_what_gviz_api_answers(package, table, tqx):
    theirs = gviz_api.DataTable(table.description, table.gviz_rows, table.properties)
    response = package.gviz_response(table, tqx, public=True)
    assert call(response) == call(theirs.ToResponse(tqx=tqx))
    assert response.content_type == "text/javascript; charset=utf-8"
    assert b"<" not in response.body and "\u2028".encode() not in response.body


@pytest.mark.parametrize("tqx", ["out:csv", "out:csv;", "reqId:1;out:csv;sig:2", " OUT : CSV ;;x"])
def test_csv(package, table, tqx):
    assert package.gviz_response(table, tqx) == (table.to_csv().encode(), "text/csv; charset=utf-8")


def test_tsv_for_excel(package, table):
    body, content_type = package.gviz_response(table, "out:tsv-excel")
    assert body.startswith(b"\xff\xfe") and content_type.startswith("text/tab-separated-values")
    rows = csv.reader(io.StringIO(body.decode("utf-16")), delimiter="\t")
    assert list(rows) == list(csv.reader(io.StringIO(table.to_csv())))


def test_html(package, table):
    body, content_type = package.gviz_response(table, "out:html")
    assert content_type == "text/html; charset=utf-8"
    assert body.count(b"<tr>") == 5 and b"<td>&lt;/script&gt;&lt;img src=x&gt;" in body


@pytest.mark.parametrize(
    "tqx, reason",
    [
        ("responseHandler:alert(1)//", "invalid_request"),
        ("responseHandler:<script>", "invalid_request"),
        ("responseHandler:a\nb", "invalid_request"),
        ("responseHandler:a..b", "invalid_request"),
        ("out:<xml>", "not_supported"),
        ("", "access_denied"),
        ("OUT:JSON", "access_denied"),
    ],
)
def test_bad_requests_get_the_protocol_s_error(package, table, tqx, reason):
    handler, answer = call(package.gviz_response(table, f'reqId:"<1>;{tqx}'))
    assert handler == "google.visualization.Query.setResponse"
    assert (answer["status"], answer["errors"][0]["reason"]) == ("error", reason)
    assert answer["reqId"] == '"<1>' and "table" not in answer


@pytest.mark.parametrize(
    "name", ["X-DataSource-Auth", "x-datasource-auth", "HTTP_X_DATASOURCE_AUTH"]
)
def test_the_same_origin_gets_bare_json(package, table, name):
    for tqx in "reqId:7", "out:xml":
        body, content_type = package.gviz_response(table, tqx, {"Host": "a", name: "a"})
        assert json.loads(body) == call(package.gviz_response(table, tqx, public=True))[1]
        assert content_type == "application/json; charset=utf-8"
    assert package.gviz_response(table, "out:csv", {name: "a"}).body == table.to_csv().encode()


def test_another_origin_s_script_gets_only_a_public_table(package, table):
    request = table, "responseHandler:app.draw", {"Cookie": "a", "Sec-Fetch-Site": "cross-site"}
    handler, answer = call(package.gviz_response(*request))
    assert (handler, answer["errors"][0]["reason"]) == ("app.draw", "access_denied")
    assert "table" not in answer and call(package.gviz_response(*request, public=True))[1]["table"]
