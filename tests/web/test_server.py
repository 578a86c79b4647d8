"""The guards, on a server of our own on loopback."""

import json
import socket
import threading
from contextlib import contextmanager

import httpx
import pytest
from command_line import invoke

from goodfit.estimators.curves.menu import CURVES
from goodfit.web.bounded import WorkLimits
from goodfit.web.serving import address_of, listen, server_for

pytestmark = pytest.mark.slow
D = {"names": ["x", "y"], "rows": [["1", "1"], ["2", "3"], ["3", "2"], ["4", "5"]]}


@contextmanager
def running(bounds):
    with listen(0) as listener:
        server = server_for(listener, bounds)
        with httpx.Client(base_url=address_of(listener), timeout=60, trust_env=False) as client:
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            try:
                yield client
            finally:
                server.should_exit = True
                thread.join()


@pytest.fixture(scope="module")
def client():
    with running(WorkLimits(size=100_000)) as client:
        yield client


def test_it_listens_on_loopback_alone():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_busy_port_is_bad_input():
    with listen(0) as taken:
        port = taken.getsockname()[1]
        result = invoke("serve", "--no-browser", "--port", str(port))
    assert result.exit_code == 2
    assert f"Port {port} cannot be used" in result.output


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_page_is_answered(client, name):
    host = f"{name}:{client.base_url.port}"
    reply = client.post("/api/fit", json=D, headers={"Host": host, "Origin": f"http://{host}"})
    assert reply.json()["result"]["r2"] == "0.6914"
    assert "default-src 'self'" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Host", "other.example:{port}"),
        ("Host", "localhost.other.example:{port}"),
        ("Host", "127.0.0.1:1"),
        ("Origin", "http://other.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ],
)
def test_other_hosts_and_origins_are_refused(client, header, value):
    headers = {header: value.format(port=client.base_url.port)}
    for reply in client.get("/", headers=headers), client.post("/api/fit", json=D, headers=headers):
        assert reply.status_code == 403
        assert f"127.0.0.1:{client.base_url.port}" in reply.json()["error"]["message"]


def test_a_path_is_never_opened(client, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text("x,y\n1,31337\n2,5\n")
    replies = [
        client.post("/api/read", content=str(path)),
        client.post("/api/read", content="a,b\n1,2", params={"name": str(path), "path": str(path)}),
        client.post("/api/fit", json={"names": ["x", "y"], "rows": str(path)}),
        client.post("/api/download", json=D | {"topic": str(tmp_path / "written.png")}),
    ]
    assert not any("31337" in reply.text for reply in replies)
    assert list(tmp_path.iterdir()) == [path]
    assert client.get("/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    "content", [b"1" * 100_001, iter([b"1" * 60_000] * 2)], ids=["whole", "chunked"]
)
def test_a_request_that_is_too_large_is_refused(client, content):
    reply = client.post("/api/read", content=content)
    assert reply.status_code == 413
    assert "up to 0.1 MB" in reply.json()["error"]["message"]


def test_a_request_that_takes_too_long_is_stopped():
    with running(WorkLimits(seconds=0.01)) as client:
        reply = client.post("/api/download", content=json.dumps(D | {"topic": "report.html"}))
        assert reply.status_code == 504
        assert "more than 0.01 seconds" in reply.json()["error"]["message"]

        # So is one whose body never comes.
        host, port = client.base_url.host, client.base_url.port
        with socket.create_connection((host, port), timeout=30) as line:
            head = f"POST /api/fit HTTP/1.1\r\nHost: {host}:{port}\r\nContent-Length: 9\r\n\r\n"
            line.sendall(head.encode())
            assert line.recv(12) == b"HTTP/1.1 504"
        assert client.get("/").status_code == 200


def test_the_menu_of_curves_is_the_registry(client):
    CURVES.add("newcomer", CURVES["power"])
    try:
        reply, names = client.get("/curves.js"), list(CURVES)
    finally:
        CURVES.remove("newcomer")
    menu = json.loads(reply.text.splitlines()[0].removeprefix("export const CURVES = ")[:-1])
    assert list(menu) == names
    assert menu["newcomer"] == {"title": "Power", "hasLogFit": True, "isNamed": False}
    assert menu["linear"] == {"title": CURVES["linear"].title, "hasLogFit": False, "isNamed": False}
