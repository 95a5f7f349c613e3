import gzip
import re

import flask_compress.flask_compress as library

PLOTLY = "/_dash-component-suites/plotly/package_data/plotly.min.js"
GZIP = {"Accept-Encoding": "gzip"}


def test_static_files_are_compressed_once(client_for, monkeypatch):
    client, calls, compress = client_for(), [], library._compress_data
    monkeypatch.setattr(library, "_compress_data", lambda *given: calls.append(1) or compress(*given))
    for path in [PLOTLY, "/assets/link.js"] * 2:
        packed, plain = client.get(path, headers=GZIP).data, client.get(path).data
        assert gzip.decompress(packed) == plain and len(packed) < len(plain) / 2
    assert len(calls) == 2


def test_browsers_keep_static_files_and_nothing_else(client_for):
    client = client_for()
    page = client.get("/", headers={"Accept-Encoding": "identity"})
    assert page.headers["Cache-Control"] == "no-store"
    scripts = set(re.findall(r'src="(/[^"]+)"', page.text))
    for path in scripts - {PLOTLY}:
        assert client.get(path).headers["Cache-Control"] == "private, max-age=31536000, immutable"
    assert PLOTLY in scripts
    first = client.get(PLOTLY, headers=GZIP)
    assert first.headers["Cache-Control"] == "private, no-cache"
    assert client.get(PLOTLY, headers=GZIP | {"If-None-Match": first.headers["ETag"]}).status_code == 304


def test_each_answer_is_compressed_afresh(client_for):
    client = client_for()
    for row in (1, 2):
        packed = client.post("/_paribus/numbers/profiles", data=f"row={row}", headers=GZIP)
        assert (
            gzip.decompress(packed.data) == client.post("/_paribus/numbers/profiles", data=f"row={row}").data
        )
        assert packed.headers["Cache-Control"] == "no-store"


def test_a_part_of_a_file_is_not_kept_as_the_whole(client_for):
    client = client_for()
    with client.get("/assets/link.js", headers=GZIP | {"Range": "bytes=0-999"}) as part:
        assert len(part.data) == 1000
    assert len(gzip.decompress(client.get("/assets/link.js", headers=GZIP).data)) > 1000
