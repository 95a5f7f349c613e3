import signal
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import requests

import paribus

APP = Path(__file__).parents[3] / "app.py"


@pytest.fixture
def notebook(monkeypatch):
    """Stands in for IPython, and collects the addresses of the frames that are shown."""
    paribus.dashboard  # noqa: B018  # Dash must be imported first, as it looks for the real one
    shown = []
    monkeypatch.setitem(
        sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1))
    )
    display = SimpleNamespace(display=lambda frame: shown.append(repr(frame).split()[-1]))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    return shown


def test_a_notebook_gets_a_frame_and_carries_on(explainer, notebook, web):
    first, second = paribus.dashboard(explainer), paribus.dashboard(explainer)
    try:
        assert notebook == [first.url, second.url] and first.url != second.url
        page = web.get(first.url)
        assert page.ok and "frame-ancestors" not in page.headers["Content-Security-Policy"]
        # Other users of the machine can find the port, but not the path.
        for path in ("/", "/_dash-layout", urlsplit(second.url).path):
            assert web.get(first.origin + path).status_code == 401
    finally:
        first.stop()
        second.stop()
    with pytest.raises(requests.ConnectionError):
        web.get(first.url)


def test_a_notebook_never_holds_the_users_own_token(explainer, notebook, web, token):
    server = paribus.dashboard(explainer, token=token)
    try:
        assert token not in notebook[0] + repr(server)
        assert [web.get(url).status_code for url in (notebook[0], server.url, server.link)] == [200, 401, 200]
    finally:
        server.stop()


def test_an_oversized_body_is_refused_before_it_is_sent(explainer, notebook):
    server = paribus.dashboard(explainer)
    try:
        with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=30) as connection:
            connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000000\r\n\r\n")
            assert b" 413 " in connection.recv(100)
    finally:
        server.stop()


def test_a_taken_port(explainer):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(paribus.ParibusError, match=f"Port {port} is taken"):
            paribus.dashboard(explainer, port=port)


@pytest.mark.skipif(sys.platform != "linux", reason="needs the second loopback address 127.0.0.2")
def test_the_command_on_another_host(launch, web):
    command = [sys.executable, "-m", "paribus", "serve", "--host", "127.0.0.2", "--port", "0", "--no-browser"]
    link = launch(command, stdout=subprocess.PIPE).stdout.readline().split()[-1]
    url, _, token = link.partition("?token=")
    assert url.startswith("http://127.0.0.2:") and len(token) >= 32
    assert [web.get(url + path).status_code for path in ("", "_dash-layout", "health")] == [401, 401, 200]
    page = web.get(link)
    assert (page.status_code, page.url) == (200, url)
    assert web.get(url + "_dash-layout").ok


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_app_py_opens_a_browser_and_ends_quietly_on_ctrl_c(launch, tmp_path):
    browser = tmp_path / "browser.py"
    browser.write_text(
        "import sys, urllib.request as u\n"
        "print('browser got', u.build_opener(u.ProxyHandler({})).open(sys.argv[1]).status, flush=True)"
    )
    process = launch(
        [sys.executable, str(APP), "--port", "0"],
        environment={"BROWSER": f"{sys.executable} {browser} %s"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline().startswith("Paribus is at http://127.0.0.1:")
    assert process.stdout.readline() == "browser got 200\n"
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors.splitlines()[-1], "Traceback" in errors) == (
        0,
        "Press Ctrl-C to stop.",
        False,
    )
