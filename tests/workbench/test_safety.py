import http.client
import re
from pathlib import Path

import psutil
import pytest
from support.gltf_files import picture
from support.workbench import add_kit, served

import stepseal.workbench

SPEC = {"generator": "crates", "name": "safe"}
CHANGES = {
    "presets": {"minor": 1},
    "specs": {"spec": SPEC},
    "picks": {"spec": SPEC},
    "variants": {"spec": SPEC, "count": 1, "percent": 5},
    "reviews": {"models": [], "step": 13, "by": "reviewer"},
}


def test_it_listens_on_loopback_alone(studio):
    sockets = psutil.Process().net_connections()
    assert {each.laddr.ip for each in sockets if each.laddr.port == studio.port} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid:{port}"},
        {"Host": "127.0.0.1.other.invalid:{port}"},
        {"Host": "localhost"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:{port}0"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(studio, headers):
    headers = {name: value.format(port=studio.port) for name, value in headers.items()}
    assert studio.get("/api/project", headers=headers).status_code == 403
    assert studio.post("/api/presets", json={}, headers=headers).status_code == 403


def test_its_own_names_are_let_in(studio):
    own = {"Host": f"localhost:{studio.port}", "Origin": f"http://localhost:{studio.port}"}
    answer = studio.get("/", headers=own)
    assert answer.status_code == 200 and "'self'" in answer.headers["content-security-policy"]


@pytest.mark.parametrize("route", CHANGES)
def test_a_change_needs_the_token(studio, route):
    before = studio.world.snapshot()
    for token in (b"", b"wrong", b"\xff"):
        headers = {"X-Stepseal-Token": token}
        assert studio.post(f"/api/{route}", json=CHANGES[route], headers=headers).status_code == 403
    assert studio.world.snapshot() == before


def test_each_start_has_its_own_token_and_serves_it_to_nobody(studio):
    token = studio.headers["X-Stepseal-Token"]
    with served(studio.world) as other:
        assert other.headers["X-Stepseal-Token"] != token
    assert all(token not in studio.get(path).text for path in ("/", "/api/project", "/api/models"))


@pytest.mark.parametrize(
    "path",
    ["/static/../guard.py", "/static/..%2Fguard.py", "/static/..%5Cguard.py", "/pipeline.yaml"],
)
def test_only_its_own_files_are_served_by_path(studio, path):
    connection = http.client.HTTPConnection("127.0.0.1", studio.port)  # sends a path as it is
    connection.request("GET", path)
    assert connection.getresponse().status == 404
    connection.close()


@pytest.mark.parametrize("name", ["../out", "a/b", "a\\b", "/out", "C:x", ".", "", "con", "a\0"])
def test_a_name_is_never_a_path(studio, name):
    before = studio.world.snapshot()
    assert studio.tell("specs", spec=SPEC | {"name": name}).status_code == 422
    assert studio.ask("kit", name=name).status_code == 422
    assert studio.world.snapshot() == before


def test_no_link_leads_a_read_or_a_write_out_of_the_project(cellar, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    secret = picture((1, 2, 3))
    (outside / "secret.png").write_bytes(secret)
    (outside / "a.pick.json").write_bytes(b'{"spec": {"format": 1, "generator": "secret"}}')
    (outside / "presets.json").write_bytes(b'{"secret": 1}')
    before = {path: path.read_bytes() for path in outside.iterdir()}
    (cellar.root / ".stepseal/sheets/door/000000000000.thumb.png").symlink_to(
        outside / "secret.png"
    )
    (cellar.root / "picks").symlink_to(outside)
    (cellar.root / "presets.json").symlink_to(outside / "presets.json")
    add_kit(cellar)
    with served(cellar) as client:
        assert (
            client.ask("picture", model="door", subject="0" * 12, kind="thumb").status_code == 404
        )
        assert client.ask("picture", model="door", subject="../x", kind="thumb").status_code == 400
        assert client.ask("picture", model="..", subject="0" * 12, kind="thumb").status_code == 404
        assert "secret" not in client.ask("specs").text + client.ask("project").text
        assert "outside the project" in client.tell("presets", minor=1).text
        assert "outside the project" in client.tell("picks", spec=SPEC).text
    assert {path: path.read_bytes() for path in outside.iterdir()} == before


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{", b'{"spec": NaN}', b'{"spec": {"generator": "\\ud800"}}', b"[" * 9999]
)
def test_a_malformed_request_gets_one_line(studio, body):
    answers = [studio.post(f"/api/{route}", content=body) for route in CHANGES]
    answers.append(studio.ask("draft", spec=body.decode()))
    assert all(each.status_code == 400 and "\n" not in each.json()["error"] for each in answers)


@pytest.mark.parametrize(
    ("changes", "start"),
    [
        ({"count": 0}, "count: "),
        ({"count": 1.5}, "count: "),
        ({"count": True}, "count: "),
        ({"view": {"light": "dusk"}}, "view.light: "),
        ({"ranges": {"count": "free"}}, "ranges"),
        ({"two\nlines": 1}, "the request: "),
    ],
)
def test_a_refusal_names_the_wrong_key(studio, changes, start):
    answer = studio.tell("variants", **CHANGES["variants"] | changes)
    error = answer.json()["error"]
    assert answer.status_code == 400 and error.startswith(start) and "\n" not in error


def test_only_a_review_step_can_be_recorded(studio):
    seen = {"model": "door", "subject": "0" * 64, "manifest": "0" * 64}
    answer = studio.tell("reviews", models=[seen], step=12, by="reviewer")
    assert answer.status_code == 400 and "13, 14, 19" in answer.json()["error"]


def test_a_whole_number_may_have_a_decimal_point(studio):
    given = CHANGES["variants"] | {"count": 1.0, "seed": 2.0, "view": {"width": 64.0}}
    assert studio.tell("variants", **given).status_code == 200


def test_the_page_takes_nothing_from_the_network_and_writes_no_markup():
    for path in (Path(stepseal.workbench.__file__).parent / "static").iterdir():
        text = path.read_text("utf-8").replace("http://www.w3.org/2000/svg", "")
        assert not re.search("https?:|innerHTML|outerHTML|insertAdjacentHTML", text), path


def test_the_docs_list_exactly_the_routes():
    from stepseal.workbench.routes import make_app

    docs = (Path(__file__).parents[2] / "docs/workbench.md").read_text("utf-8")
    routes = make_app(None, None, None).routes
    served_routes = {(min(route.methods), route.path) for route in routes}
    assert set(re.findall(r"^\| `(GET|POST) (\S+)`", docs, re.MULTILINE)) == served_routes
