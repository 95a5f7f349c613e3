import pytest

import paribus
from paribus.web.settings import Settings

ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}  # only a value in a made-up request; nothing is sent there


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1:8050", "[::1]:8050"])
def test_this_machine_needs_no_token(client_for, host):
    page = client_for().get("/", headers={"Host": host})
    assert page.status_code == 200
    assert '<html lang="en">' in page.text and "<title>Paribus</title>" in page.text


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "127.0.0.2"])
@pytest.mark.parametrize("path", ["/", "/_dash-layout", "/assets/__init__.py"])
def test_other_host_names_are_refused(client_for, host, path):
    answer = client_for().get(path, headers={"Host": host})
    assert (answer.status_code, "PARIBUS_TOKEN" in answer.text) == (400, True)


@pytest.mark.parametrize(
    "how",
    [
        {"environ_base": ELSEWHERE},
        {"environ_base": {"REMOTE_ADDR": ""}},
        {"headers": {"X-Forwarded-For": "x"}},
    ],
)
def test_other_machines_are_refused_whatever_name_they_use(client_for, how):
    assert client_for().get("/_dash-layout", **how).status_code == 403


def test_health_is_always_answered(client_for, token):
    for client in (client_for(), client_for(token=token, trusted_hosts="models.test")):
        assert client.get("/health", headers={"Host": "balancer"}, environ_base=ELSEWHERE).text == "ok\n"


def test_every_route_needs_the_token(client_for, token):
    client = client_for(token=token)
    rules = list(client.application.url_map.iter_rules())
    assert len(rules) > 6
    for rule in rules:
        path = rule.build(dict.fromkeys(rule.arguments, "1"))[1]
        for method in rule.methods:
            assert client.open(path, method=method).status_code == 401, (method, path)


@pytest.mark.parametrize("wrong", ["", "a-token-made-for-these-test", "tökén"])
def test_a_wrong_token_is_refused(client_for, token, wrong):
    answer = client_for(token=token).get("/", query_string={"token": wrong})
    assert (answer.status_code, "Set-Cookie" in answer.headers) == (401, False)


def test_the_token_leaves_the_address_for_a_cookie(client_for, token, call):
    client = client_for(token=token)
    answer = client.get(f"/?row=3&token={token}&set=a%26b&set=c", environ_base=ELSEWHERE)
    assert (answer.status_code, answer.location) == (302, "/?row=3&set=a%26b&set=c")
    assert "HttpOnly" in answer.headers["Set-Cookie"] and "SameSite=Lax" in answer.headers["Set-Cookie"]
    assert "Secure" not in answer.headers["Set-Cookie"]
    page = client.get(answer.location, environ_base=ELSEWHERE)
    assert (page.status_code, token in page.text) == (200, False)
    assert client.post("/_dash-update-component", json=call).json["response"] == {"ratio": {"title": 3}}


def test_the_redirect_stays_on_this_site(client_for, token):
    answer = client_for(token=token).get(f"/%5Cexample.org/x?token={token}")
    assert answer.location == "/%5Cexample.org/x"


def test_the_cookie_is_secure_behind_https(client_for, token):
    answer = client_for(token=token).get(f"/?token={token}", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in answer.headers["Set-Cookie"]


def test_a_base64_token_can_be_pasted(client_for):
    assert client_for(token="abcdefgh+ijklm/nop==").get("/?token=abcdefgh+ijklm/nop==").status_code == 302


def test_trusted_hosts_narrow_a_token(client_for, token, monkeypatch):
    def status(client, host):
        return client.get("/", headers={"Host": host, "Authorization": f"Bearer {token}"}).status_code

    monkeypatch.setenv("PARIBUS_TOKEN", token)
    assert status(client_for(), "any.test") == 200
    monkeypatch.setenv("PARIBUS_TRUSTED_HOSTS", "Models.test, .other.test")
    client = client_for()
    expected = {"models.test:8080": 200, "a.other.test": 200, "another.test": 400, "a.models.test": 400}
    assert {host: status(client, host) for host in expected} == expected


def test_other_sites_cannot_post(client_for, call):
    client = client_for()
    statuses = {
        site: client.post("/_dash-update-component", json=call, headers={"Sec-Fetch-Site": site}).status_code
        for site in ("same-origin", "same-site", "cross-site")
    }
    assert statuses == {"same-origin": 200, "same-site": 403, "cross-site": 403}


def test_the_page_may_load_nothing_from_outside(client_for):
    page = client_for().get("/")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self' ")
    assert "frame-ancestors 'self'" in page.headers["Content-Security-Policy"]
    assert 'src="http' not in page.text and 'href="http' not in page.text


@pytest.mark.parametrize("path", ["/team/churn/", "/"])
def test_a_proxy_may_keep_or_strip_the_prefix(client_for, token, call, path):
    client = client_for(token=token, prefix="team/churn")
    assert client.get(f"{path}?token={token}").location == "/team/churn/"
    assert 'src="/team/churn/_dash-component-suites/' in client.get("/team/churn/").text
    bearer = {"Authorization": f"Bearer {token}"}
    assert client.post(f"{path}_dash-update-component", json=call, headers=bearer).status_code == 200


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"token": "short"}, "at least 16"),
        ({"token": ""}, "at least 16"),
        ({"trusted_hosts": ["models.test"]}, "need a token"),
        ({"trusted_hosts": "https://models.test", "token": "x" * 16}, "a name such as"),
        ({"prefix": "/a b/"}, "a path such as"),
        ({"prefix": "/../"}, "a path such as"),
    ],
)
def test_unsafe_or_senseless_settings_are_refused(explainer, settings, message):
    with pytest.raises(paribus.ParibusError, match=message):
        paribus.create_app(explainer, **settings)


def test_any_other_host_gets_a_token_of_its_own():
    assert [Settings.resolve(host=host).token for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    tokens = {Settings.resolve(host=host).token for host in ("0.0.0.0", "", "::", "127.0.0.2")}
    assert len(tokens) == 4 and all(len(token) >= 32 for token in tokens)


@pytest.mark.parametrize("given", [(), ("model",)])
def test_only_explainers_are_served(given):
    with pytest.raises(paribus.ParibusError, match="Expected one or more"):
        paribus.create_app(*given)
