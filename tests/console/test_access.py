import logging
import re

import pytest

from placeguard.errors import PlaceguardError
from placeguard.local.redis import LocalRedis
from placeguard.settings import load_settings
from placeguard.settings.console import Token
from placeguard_services.console.reading import Reader
from tests.console.samples import ROLES, TOKENS, abusive, secret

PAGES = {
    "moderate": [
        *("GET /queue", "GET /tip?id=t", "GET /hidden", "GET /log"),
        *("POST /decide?id=t", "POST /skip?id=t", "POST /unskip", "POST /undo"),
    ],
    "risk": ["GET /risk"],
    "lookup": ["GET /lookup", "POST /lookup"],
}
PROXY = {
    "proxy_header": "X-User",
    "proxy_networks": ["127.0.0.1/32"],
    "proxy_roles": {"lead@example.com": ["moderate"], "*": ["risk"]},
}


def routes(console):
    """Every page and every operation of the API, with the role that it needs."""
    paths = console.api("everyone").get("/api/openapi.json").json()["paths"]
    found = [
        (method, re.sub(r"\{.*\}", "all", path), operation["tags"][0])
        for path, operations in paths.items()
        for method, operation in operations.items()
    ]
    assert len(found) >= 15
    return found + [(*page.split(), role) for role, pages in PAGES.items() for page in pages]


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}, {"x-user": "first"}])
def test_without_a_token_every_route_is_refused(console, headers):
    client = console.client(**headers)
    for method, path, _ in [*routes(console), ("GET", "/docs", 0), ("GET", "/api/openapi.json", 0)]:
        assert client.request(method, path).status_code == 401, path


@pytest.mark.parametrize("name", ["first", "analyst", "officer", "platform"])
def test_each_route_needs_its_own_role(console, name):
    client = console.api(name)
    for method, path, role in routes(console):
        status = client.request(method, path).status_code
        assert status in ((200, 404, 409, 422) if role == ROLES[name] else (403,)), path


def test_probes_need_no_token(console):
    assert [console.client().get(path).text for path in ("/healthz", "/readyz")] == ["ok\n"] * 2


def test_pages_forbid_inline_and_outside_content(console):
    for response in (console.client().get("/queue"), console.api("first").get("/queue")):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not re.search(r"unsafe|http|\*", policy)
        assert response.headers["cache-control"] == "no-store"


def test_a_form_without_its_own_csrf_token_changes_nothing(console):
    console.rig.send(abusive())
    (client, csrf), (_, another) = console.browser("first"), console.browser("first")
    version = client.get("/api/tip?id=rude").json()["tip"]["version"]
    form = {"label": "non_spam", "version": version, "back": "/queue"}
    refused = [
        client.post("/decide?id=rude", data=form),
        client.post("/decide?id=rude", data=form | {"csrf": another}),
        client.post("/api/decisions", json={"tip_id": "rude", "label": "non_spam"}),
        *(
            client.post("/decide?id=rude", data=form | {"csrf": csrf}, headers=header)
            for header in ({"sec-fetch-site": "same-site"}, {"origin": "http://other.example"})
        ),
    ]
    assert [response.status_code for response in refused] == [403] * 5
    assert console.rig.queued() == ["rude"]
    assert client.post("/decide?id=rude", data=form | {"csrf": csrf}).status_code == 303
    assert console.rig.queued() == []


def test_signing_out_ends_the_session_on_the_server(console):
    client, csrf = console.browser("first")
    copied = console.client(cookie=f"placeguard-session={client.cookies['placeguard-session']}")
    assert copied.get("/log").status_code == 200
    client.post("/sign-out", data={"csrf": csrf})
    assert copied.get("/log").status_code == 401


def test_a_session_outlives_a_restart_but_not_its_token(start_console):
    console = start_console()
    client, _ = console.browser("first")
    start_console(redis_prefix=console.database.prefix)
    assert client.get("/log").status_code == 200
    start_console({"tokens": TOKENS[1:]}, redis_prefix=console.database.prefix)
    assert client.get("/log").status_code == 401


def test_sign_in_leads_only_to_our_own_pages(console):
    client = console.client()
    assert 'name="back" value="/log?q=a+b"' in client.get("/log?q=a%20b").text
    for back, status in [("/log?q=a+b", 303), ("//other.example", 422), ("/\\other.example", 422)]:
        response = client.post("/sign-in", data={"token": secret("first"), "back": back})
        assert response.status_code == status


def test_only_the_links_token_works_in_an_address(start_console):
    client = start_console(link=Token.model_validate(f"local:risk:{secret('link')}")).client()
    assert client.get("/sign-in", params={"token": secret("first")}).status_code == 401
    page = client.get("/sign-in", params={"token": secret("link")}, follow_redirects=True)
    assert (page.status_code, page.url.path) == (200, "/risk")


def test_without_redis_the_console_is_alive_but_not_ready(start_console, tmp_path):
    with LocalRedis(tmp_path) as redis:
        client, _ = start_console(redis=redis.url).browser("first")
    paths = ("/healthz", "/readyz", "/queue", "/api/queue")
    assert [client.get(path).status_code for path in paths] == [200, 503, 503, 503]


def test_the_cookie_is_secure_when_the_browser_came_over_https(console):
    client = console.client(
        **{"origin": "https://console.example", "sec-fetch-site": "same-origin"}
    )
    cookie = client.post("/sign-in", data={"token": secret("first")}).headers["set-cookie"]
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))


def test_a_proxy_names_people_and_settings_give_them_roles(start_console):
    console = start_console(PROXY)
    console.rig.send(abusive())
    lead, other = (console.client(**{"x-user": name}) for name in ("lead@example.com", "other"))
    assert [client.get("/queue").status_code for client in (lead, other)] == [200, 403]
    assert [client.get("/risk").status_code for client in (lead, other)] == [403, 200]
    lead.post("/api/decisions", json={"tip_id": "rude", "label": "non_spam"})
    assert lead.get("/api/tip?id=rude").json()["tip"]["moderator"] == "lead@example.com"
    twice = [("x-user", "lead@example.com"), ("x-user", "other")]
    assert console.client().get("/queue", headers=twice).status_code == 401


def test_the_header_is_ignored_from_other_addresses(start_console):
    console = start_console(PROXY | {"proxy_networks": ["192.0.2.0/24"]})
    client = console.client(**{"x-user": "lead@example.com", "x-forwarded-for": "192.0.2.1"})
    assert client.get("/queue").status_code == 401


def test_a_crash_is_logged_without_its_message(console, monkeypatch, caplog):
    def fail(_, tip_id):
        raise KeyError(tip_id)

    monkeypatch.setattr(Reader, "find", fail)
    with caplog.at_level(logging.ERROR):
        response = console.api("first").get("/api/tip?id=private-id")
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert "private-id" not in caplog.text


@pytest.mark.parametrize(
    ("console_settings", "message"),
    [
        ({"tokens": "just-a-long-hidden-word"}, "NAME:ROLE,ROLE:SECRET"),
        ({"tokens": "a:moderate:hidden"}, "at least 16"),
        ({"tokens": "a:admin:just-a-long-hidden-word"}, "'moderate', 'risk'"),
        (
            {"tokens": "a:risk:just-a-long-hidden-word;b:risk:just-a-long-hidden-word"},
            "same secret",
        ),
        ({"proxy_header": "X-User"}, "proxy_networks"),
    ],
)
def test_bad_settings_are_named_without_the_secret(console_settings, message):
    with pytest.raises(PlaceguardError, match=message) as error:
        load_settings(console=console_settings)
    assert "hidden" not in str(error.value)


def test_tokens_come_from_one_variable(monkeypatch):
    monkeypatch.setenv(
        "PLACEGUARD_CONSOLE__TOKENS", "a:moderate, risk:0123456789:abcdef; " + TOKENS[2]
    )
    first, second = load_settings().console.tokens
    assert (first.roles, second.name) == ({"moderate", "risk"}, "analyst")
    assert first.secret.get_secret_value() == "0123456789:abcdef"
