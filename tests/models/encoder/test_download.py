"""The hub's real client against a mock of the hub on loopback, and the checks on loading."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from workbench.cli.main import app
from workbench.errors import WorkbenchError
from workbench.models.encoder import cache, files
from workbench.models.encoder.vectors import Encoder
from workbench.progress import SILENT, Cancelled, Progress

transformers = pytest.importorskip("transformers", reason="the encoder extra is not installed")

NAME, WEIGHTS = "some/model", "model.safetensors"
MODEL = {
    "config.json": b'{"num_hidden_layers": 1, "hidden_size": 4}',
    "tokenizer.json": b"{}",
    "tokenizer_config.json": b"{ }",
    "pytorch_model.bin": b"a pickle",
    WEIGHTS: bytes(range(250)) * 12_000,
}
OTHER_WEIGHTS = {WEIGHTS: MODEL[WEIGHTS][::-1]}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.commits, self.starts = {}, []
        #: What becomes of the weights on their way.
        self.carry = lambda data: data
        self.commit({})

    def commit(self, changes):
        self.head = f"{len(self.commits) + 1:040x}"
        self.commits[self.head] = {name: data for name, data in (MODEL | changes).items() if data}


def etag(name, data):
    return hashlib.new("sha256" if name == WEIGHTS else "sha1", data).hexdigest()


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        found = re.search(r"/(revision|tree|resolve)/(\w+)/?([^?]*)", self.path)
        kind, revision, name = found.groups() if found else ("revision", "main", "")
        commit = hub.head if revision == "main" else revision
        listed = hub.commits[commit]
        if kind == "revision":
            about = {"id": NAME, "sha": commit, "siblings": [{"rfilename": n} for n in listed]}
            return self.send(200, json.dumps(about).encode(), {})
        if kind == "tree":
            tree = [
                {"type": "file", "path": n, "size": len(data), "oid": etag(n, data)}
                for n, data in listed.items()
            ]
            return self.send(200, json.dumps(tree).encode(), {})
        data = listed[name]
        headers = {"X-Repo-Commit": commit, "ETag": f'"{etag(name, data)}"'}
        start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        sent = None
        if name == WEIGHTS and self.command == "GET":
            hub.starts.append(start)
            sent = hub.carry(data[start:])
        return self.send(206 if start else 200, data[start:], headers, sent)

    do_HEAD = do_GET

    def send(self, status, data, headers, sent=None):
        self.send_response(status)
        for header in (headers | {"Content-Length": len(data)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data if sent is None else sent)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants, file_download

    with Hub() as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100_000)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def expected(changes=()):
    return {name: data for name, data in (MODEL | dict(changes)).items() if ".bin" not in name}


def cancel_at(share):
    progress = Progress(lambda done, message: done >= share and progress.cancel())
    with pytest.raises(Cancelled):
        files.download(NAME, progress)


def test_the_command_gives_the_size_and_fetches_only_data(hub):
    assert files.readiness(NAME) is files.Readiness.MISSING
    result = CliRunner().invoke(app, ["encoder", "download", NAME])
    assert "3 MB" in result.stderr
    assert contents(files.locate(NAME)) == expected()


@pytest.mark.parametrize("upstream", [{}, {"README.md": b"new"}, {"tokenizer.json": b"[]"}])
def test_a_cancelled_download_goes_on_from_where_it_stopped(hub, upstream):
    cancel_at(0.5)
    assert files.readiness(NAME) is files.Readiness.MISSING
    if upstream:
        hub.commit(upstream)
    wanted = expected({name: data for name, data in upstream.items() if name in MODEL})
    assert contents(files.download(NAME, SILENT)) == wanted
    assert hub.starts[-1] >= 1_400_000


def test_a_lost_connection_is_named_and_loses_nothing(hub):
    hub.carry = lambda data: b"" if len(hub.starts) > 1 else data[:1_000_000]
    with pytest.raises(WorkbenchError, match=f"{NAME} could not be downloaded"):
        files.download(NAME, SILENT)
    hub.carry = lambda data: data
    assert contents(files.download(NAME, SILENT)) == expected()
    assert hub.starts[-1] == 1_000_000


def test_half_of_the_old_weights_is_not_joined_to_the_new(hub):
    cancel_at(0.5)
    hub.commit(OTHER_WEIGHTS)
    assert contents(files.download(NAME, SILENT)) == expected(OTHER_WEIGHTS)


def test_a_commit_during_the_download_is_not_mixed_in(hub):
    hub.carry = lambda data: hub.commit({"config.json": b"other"}) or data
    assert contents(files.download(NAME, SILENT)) == expected()


def test_a_repeated_download_after_a_commit_fetches_no_weights(hub):
    files.download(NAME, SILENT)
    hub.commit({"README.md": b"new"})
    assert contents(files.download(NAME, SILENT)) == expected()
    assert hub.starts == [0]


def test_a_model_keeps_its_encoder_through_an_update(hub):
    first = files.download(NAME, SILENT)
    stored = Encoder.open(NAME, 1).state()
    hub.commit(OTHER_WEIGHTS)
    cancel_at(0.5)
    assert files.locate(NAME) == first
    assert contents(files.download(NAME, SILENT)) == expected(OTHER_WEIGHTS)
    assert Encoder.restore(stored).folder == first
    (first / WEIGHTS).unlink()
    with pytest.raises(WorkbenchError, match=f"{NAME} is not the one"):
        Encoder.restore(stored).vectors([("a",)], SILENT)


def test_weights_that_arrive_damaged_are_not_kept(hub):
    hub.carry = lambda data: b"?" + data[1:]
    with pytest.raises(WorkbenchError, match=f"{NAME}: {WEIGHTS} arrived damaged"):
        files.download(NAME, SILENT)
    hub.carry = lambda data: data
    assert contents(files.download(NAME, SILENT)) == expected()


def test_a_model_without_safetensors_is_not_downloaded(hub):
    hub.commit({WEIGHTS: None})
    with pytest.raises(WorkbenchError, match="no safetensors"):
        files.download(NAME, SILENT)


@pytest.mark.parametrize("fault", ["", "names", "layers", "width", "tokenizer"])
def test_an_encoder_whose_parts_do_not_match_is_refused(tmp_path, monkeypatch, fault):
    from safetensors.torch import load_file, save_file

    monkeypatch.setattr(cache, "cache_file", lambda: tmp_path / "cache/vectors.sqlite")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", *"b" * (fault == "tokenizer")]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(tmp_path)
    config = transformers.BertConfig(
        vocab_size=6, hidden_size=12, num_hidden_layers=1, intermediate_size=4
    )
    transformers.BertModel(config, add_pooling_layer=False).save_pretrained(tmp_path)
    config.num_hidden_layers += fault == "layers"
    config.intermediate_size += fault == "width"
    config.save_pretrained(tmp_path)
    if fault == "names":
        renamed = {f"own.{k}": v.clone() for k, v in load_file(tmp_path / WEIGHTS).items()}
        save_file(renamed, tmp_path / WEIGHTS)
    encoder = Encoder.open(str(tmp_path), 8)
    if fault:
        with pytest.raises(WorkbenchError, match=f"{tmp_path.name}.*(do not match|another's)"):
            encoder.vectors([("a",)], SILENT)
    else:
        assert encoder.vectors([("a",)], SILENT).shape == (1, encoder.width)
