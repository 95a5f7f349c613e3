"""The set-up of docs/serving.md, for real: two gunicorn workers behind nginx, under a path prefix."""

import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="gunicorn does not run on Windows")

PREFIX = "/churn/"
WSGI = """
import os
import paribus
from paribus import demos

server = paribus.create_app(demos.load("wine")).server

@server.after_request
def sign(response):
    response.headers["Worker"] = os.getpid()
    return response
"""
NGINX = """
daemon off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path body; uwsgi_temp_path body; scgi_temp_path body;
    proxy_max_temp_file_size 0;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


@pytest.fixture(scope="module")
def gunicorn(launch, free_port, tmp_path_factory, token):
    folder, port = tmp_path_factory.mktemp("gunicorn"), free_port()
    (folder / "wsgi.py").write_text(WSGI)
    command = ["gunicorn", "--workers", "2", "--preload", "--bind", f"127.0.0.1:{port}", "wsgi:server"]
    settings = {"PARIBUS_TOKEN": token, "PARIBUS_PREFIX": PREFIX, "PARIBUS_TRUSTED_HOSTS": "models.test"}
    launch([sys.executable, "-m", *command], port, settings | {"HOME": str(folder)}, cwd=folder)
    return f"http://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def nginx(launch, free_port, tmp_path_factory, gunicorn):
    if not shutil.which("nginx") and os.environ.get("CI") != "true":
        pytest.skip("nginx is not on PATH")
    manual = (Path(__file__).parents[3] / "docs" / "serving.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace(
        "http://127.0.0.1:8000", gunicorn
    )
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    (folder / "nginx.conf").write_text(NGINX.format(port=port, location=location))
    launch(["nginx", "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"], port)
    return f"http://127.0.0.1:{port}"


def test_either_worker_gives_the_same_answer(gunicorn, web, token, page_call):
    web.get(f"{gunicorn}{PREFIX}?token={token}")
    call, answers, deadline = page_call(web, gunicorn + PREFIX), {}, time.monotonic() + 60
    with ThreadPoolExecutor(2) as pool:
        while len(answers) < 2 and time.monotonic() < deadline:
            for answer in pool.map(
                lambda _: web.post(f"{gunicorn}{PREFIX}_dash-update-component", json=call), "ab"
            ):
                assert answer.status_code == 200, answer.text
                answers[answer.headers["Worker"]] = answer.json()["response"]["prediction"]
    first, second = answers.values()
    assert first == second and "cultivar" in str(first)


def test_behind_nginx_under_a_prefix(nginx, web, token, page_call):
    url = nginx + PREFIX
    assert [web.get(url + path).status_code for path in ("", "_dash-layout", "health")] == [401, 401, 200]
    page = web.get(f"{url}?row=3&token={token}")
    assert (page.status_code, page.url) == (200, f"{url}?row=3")
    files = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(files) > 5
    for file in files:
        assert file.startswith(PREFIX) and web.get(nginx + file).ok, file
    answer = web.post(url + "_dash-update-component", json=page_call(web, url))
    assert answer.status_code == 200 and "cultivar" in answer.text
    assert web.get(url, headers={"Host": "other.test", "Authorization": f"Bearer {token}"}).status_code == 400
