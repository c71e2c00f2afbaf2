"""The page shows originals, so nobody else may get at it."""

import os
from pathlib import Path

import psutil
import pytest
from scanveil.pipelines.ui.server import READING, SENDING
from support import tree, write
from support.ui import served

SECRET = "10.20.4.17"


@pytest.fixture
def server(scanveil, monkeypatch):
    Path("temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("temporary").resolve()))
    with served("--upload-megabytes", "1") as server:
        yield server


def test_every_route_needs_the_token_and_this_origin(server):
    url = server.http.base_url
    routes = [
        *(("GET", name) for name in ("", "main.js", *(f"api/{name}" for name in READING))),
        *(("POST", f"api/{name}") for name in SENDING),
        ("PUT", "api/file"),
    ]
    for method, path in routes:
        refused = [
            server.http.request(method, url.join(f"/{path}")),
            server.http.request(method, url.join(f"/{'a' * 43}/{path}")),
            server.http.request(method, path, headers={"Host": f"rebound.example:{url.port}"}),
            server.http.request(method, path, headers={"Origin": "http://127.0.0.1:1"}),
            server.http.request(method, path, headers={"Origin": "null"}),
        ]
        assert {answer.status_code for answer in refused} == {403}, path
    assert "default-src 'none'" in server.http.get("").headers["Content-Security-Policy"]
    assert server.http.get("api/run").status_code in (404, 405)
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_bad_requests_get_an_error_without_their_content(server):
    assert server.http.get("%2e%2e/api.py").status_code == 404
    for name in ("../a.txt", "/a.txt", "", "a/../../b"):
        assert server.upload(name, b"x").json() == {"error": "That is no file's name."}
    for name, body in [
        ("decide", {"values": [[SECRET, "no type"]]}),
        ("plan", {"plan": {"purpose": SECRET}}),
        ("places", {"value": SECRET}),
        ("state", {SECRET: 1}),
        ("text", [SECRET]),
    ]:
        answer = server.http.request("GET" if name == "state" else "POST", f"api/{name}", json=body)
        assert answer.status_code == 400 and SECRET not in answer.text, name


def test_uploads_are_limited_also_when_they_do_not_say_their_size(server):
    half = b"x" * (600 << 10)
    assert [server.upload(name, half).status_code for name in "ab"] == [200, 413]
    assert server.upload("c", iter([half])).status_code == 413
    assert server.post("look")["files"] == [["a", len(half)]]


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_uploads_leave_no_original_behind(server, end):
    server.upload("a.log", f"login from {SECRET}\n".encode())
    server.run()
    assert SECRET in str(server.get("view", file=0))
    getattr(server.process, end)()
    server.process.wait()
    left = {**tree("."), **tree(os.environ["SCANVEIL_STATE"])}
    assert left and [name for name, content in left.items() if SECRET.encode() in content] == []


def test_a_link_does_not_lead_out_of_the_folder(scanveil):
    write({"in/a.log": "inside\n", "other/b.log": "outside\n"}, ".")
    Path("in/b.log").symlink_to("../other/b.log")
    Path("in/more").symlink_to("../other")
    with served("in") as server:
        assert server.run()["result"]["outputs"] == ["a.log"]
        assert server.http.get("api/view?file=-1").status_code == 400
        assert server.upload("c.log", b"x").status_code == 400
