import hashlib
import io
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import safetensors.torch
import torch

from lacunar.core.errors import LacunarError
from lacunar.core.weights import WEIGHTS, WeightFile, fetch, read_tensors

CONTENT = b"some weights" * 100


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LACUNAR_WEIGHTS", str(tmp_path / "weights"))
    (tmp_path / "weights").mkdir()
    return tmp_path / "weights"


@pytest.fixture
def server(monkeypatch):
    """Serves the weights `tiny` on the loopback; `reply` is the status and the body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            self.send_response(served.reply[0])
            self.end_headers()
            self.wfile.write(served.reply[1])

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.reply = 0, (200, CONTENT)
        url, checksum = f"http://127.0.0.1:{served.server_port}/x", f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
        monkeypatch.setitem(WEIGHTS, "tiny", WeightFile("tiny.pth", url, checksum, "MIT", "tests"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


def test_downloads_once(server, folder, lacunar):
    assert "tiny: not downloaded" in lacunar("weights", "list").stdout
    assert lacunar("weights", "fetch", "tiny").stdout == f"{folder / 'tiny.pth'}\n"
    assert "tiny: present" in lacunar("weights", "list").stdout
    assert fetch("tiny").read_bytes() == CONTENT
    assert server.requests == 1
    assert list(folder.iterdir()) == [folder / "tiny.pth"]


def test_a_file_placed_by_hand_needs_no_network_but_is_checked(server, folder):
    path = folder / "tiny.pth"
    path.write_bytes(b"another network")
    with pytest.raises(LacunarError, match="is not the tiny weights"):
        fetch("tiny")
    path.write_bytes(CONTENT)
    os.utime(path, (1, 1))
    assert fetch("tiny") == path
    assert server.requests == 0


@pytest.mark.parametrize("reply", [(404, b""), (200, CONTENT[:50])])
def test_a_failed_download_gives_the_url_and_the_place(server, folder, lacunar, reply):
    server.reply = reply
    run = lacunar("weights", "fetch", "tiny")
    assert run.exit_code == 2
    assert f"Download {WEIGHTS['tiny'].url} yourself and save it as {folder / 'tiny.pth'}" in run.stderr
    assert not list(folder.iterdir())


def test_offline_nothing_is_requested(server, folder, monkeypatch):
    monkeypatch.setenv("LACUNAR_OFFLINE", "1")
    with pytest.raises(LacunarError, match=r"LACUNAR_OFFLINE is set\. Download http"):
        fetch("tiny")
    (folder / "tiny.pth").write_bytes(CONTENT)
    assert fetch("tiny") == folder / "tiny.pth"
    assert server.requests == 0


def test_a_failure_of_the_hub_does_too(monkeypatch):
    def unreachable(*arguments, **options):
        raise RuntimeError("the transfer broke off")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(LacunarError, match=r"broke off.*timm/vgg19\.tv_in1k"):
        fetch("vgg19")


def test_an_unknown_name_stops_before_any_download(server, lacunar):
    assert "nearest is 'alexnet'" in lacunar("weights", "fetch", "tiny", "alex").stderr
    assert server.requests == 0


def test_alexnet_is_known_by_its_convolutions(real_data, folder):
    tensors = read_tensors(real_data / "weights" / "alexnet-features.safetensors")
    path = folder / WEIGHTS["alexnet"].file
    torch.save(tensors, path)
    assert fetch("alexnet") == path
    torch.save(tensors | {"features.0.bias": torch.zeros(64)}, path)
    with pytest.raises(LacunarError, match="is not the alexnet weights"):
        fetch("alexnet")


def test_formats_are_told_by_content_and_damage_is_reported(tmp_path):
    path, tensors, archive = tmp_path / "weights.bin", {"a": torch.arange(3.0)}, io.BytesIO()
    torch.save(tensors, archive)
    for content in (archive.getvalue(), safetensors.torch.save(tensors)):
        path.write_bytes(content)
        assert read_tensors(path)["a"].tolist() == [0, 1, 2]
        path.write_bytes(content[:-5])
        with pytest.raises(LacunarError, match="cannot be read as weights"):
            read_tensors(path)


def test_code_in_a_pickle_never_runs(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"a": MakesAFolder()}, tmp_path / "weights.pth")
    with pytest.raises(LacunarError, match="holds code"):
        read_tensors(tmp_path / "weights.pth")
    assert not (tmp_path / "ran").exists()
