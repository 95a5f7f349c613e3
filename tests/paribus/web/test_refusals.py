import gzip
import json

import pytest

from paribus.web.refusals import MAX_BYTES

CALLBACK = "/_dash-update-component"
JSON = "application/json"


@pytest.mark.parametrize(
    "body", ["", "{", "[]", "null", "3", "{}", '{"output": []}', "[" * 100_000, b"\xff\xfe{"], ids=range(9)
)
def test_a_body_that_is_no_call(client_for, body):
    answer = client_for().post(CALLBACK, data=body, content_type=JSON)
    assert (answer.status_code, answer.mimetype, "JSON" in answer.text) == (400, "text/plain", True)


def test_an_unknown_callback(client_for, call):
    answer = client_for().post(CALLBACK, json=call | {"output": "nothing.here"})
    assert (answer.status_code, "no such callback" in answer.text) == (404, True)


@pytest.mark.parametrize("field", ["inputs", "state", "outputs", "changedPropIds"])
def test_a_call_that_dash_cannot_read_gets_one_plain_line(client_for, call, field):
    answer = client_for().post(CALLBACK, json=call | {field: 1})
    assert (answer.status_code, answer.text) == (
        500,
        "Paribus could not answer. The server's log says why.\n",
    )


def test_streams_are_not_offered(client_for, call):
    assert client_for().post(CALLBACK, json=call | {"streamDownlink": 1}).status_code == 403


def test_a_body_over_the_limit(client_for, call):
    answer = client_for().post(CALLBACK, json=call | {"padding": "x" * MAX_BYTES})
    assert (answer.status_code, answer.text) == (413, "The request is over the limit of 8 MB.\n")


def test_a_compressed_body_cannot_get_round_the_limit(client_for, call):
    body = gzip.compress(json.dumps(call).encode())
    answer = client_for().post(CALLBACK, data=body, content_type=JSON, headers={"Content-Encoding": "gzip"})
    assert answer.status_code == 415


@pytest.mark.parametrize("script", ["nothing/x.js", "dash/nothing.js"])
def test_an_unknown_script(client_for, script):
    assert client_for().get(f"/_dash-component-suites/{script}").status_code == 404


def test_a_users_mistake_is_told(client_for, call):
    call["inputs"][0]["value"] = -1
    answer = client_for().post(CALLBACK, json=call)
    assert (answer.status_code, answer.text) == (400, "The top must be positive.\n")


def test_a_fault_goes_to_the_log_and_not_to_the_browser(client_for, call, caplog):
    call["state"][0][0]["value"] = 0
    answer = client_for().post(CALLBACK, json=call)
    assert (answer.status_code, answer.text) == (
        500,
        "Paribus could not answer. The server's log says why.\n",
    )
    assert "Traceback" in caplog.text and "ZeroDivisionError" in caplog.text
