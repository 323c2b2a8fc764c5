"""`bayestom data`, against a server on loopback that has invented files."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bayestom import datasets


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """`publish(name, content)` serves every file of a set with that content; `asked` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if server.content else 404)
            self.end_headers()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    def publish(name, content):
        hashes = dict.fromkeys(datasets.DATASETS[name].sha256, hashlib.sha256(content).hexdigest())
        monkeypatch.setitem(datasets.DATASETS, name, replace(datasets.DATASETS[name], sha256=hashes))
        server.content = content

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.content, server.publish = [], b"", publish
    monkeypatch.setenv("BAYESTOM_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("BAYESTOM_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_nothing_is_downloaded_unasked(mirror, cli):
    assert not any(entry["present"] for entry in cli("data", "list", "--json").json["datasets"])
    assert "CC BY 4.0" in cli("data", "list").out
    with pytest.raises(datasets.MissingDataError, match="bayestom data fetch casino"):
        datasets.find("dialogue/casino/casino_test.json")
    assert "Did you mean 'casino'" in cli("data", "fetch", "tomi", "casnio").err
    assert not mirror.asked


def test_a_set_is_fetched_once_with_its_licence(mirror, cli):
    mirror.publish("casino", b"[]")
    shown = cli("data", "fetch", "CaSiNo").out
    assert "CC BY 4.0" in shown and "Chawla" in shown
    assert datasets.find("dialogue/casino/casino_test.json").read_bytes() == b"[]"
    commit = datasets.DATASETS["casino"].commit
    assert mirror.asked[0] == f"/kushalchawla/CaSiNo/{commit}/data/split/casino_test.json"
    assert cli("data", "fetch", "casino", "--json").json["datasets"][0]["present"] and len(mirror.asked) == 3


def test_an_edited_file_is_replaced_only_on_request(mirror, cli):
    mirror.publish("rps-bots", b"published")
    (path := datasets.fetch("rps-bots") / "rps_v2_data.RData").write_bytes(b"mine")
    assert "--overwrite" in cli("data", "fetch", "rps-bots").err and path.read_bytes() == b"mine"
    assert cli("data", "fetch", "rps-bots", "--overwrite").code == 0 and path.read_bytes() == b"published"


@pytest.mark.parametrize(("content", "complaint"), [(b"other", "not give the published file"), (b"", "404")])
def test_a_failed_download_leaves_nothing(mirror, cli, tmp_path, content, complaint):
    mirror.content = content
    result = cli("data", "fetch", "bigtom")
    assert result.code == 2 and complaint in result.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_archive_is_unpacked_where_experiments_look(mirror):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in datasets.DATASETS["tomi"].unpack:
            archive.writestr(f"some_folder/{name}", name)
    mirror.publish("tomi", packed.getvalue())
    datasets.fetch("tomi")
    assert datasets.find("stories/tomi/fb_all_val.txt").read_text() == "fb_all_val.txt"
