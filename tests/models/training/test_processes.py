import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch

from lacunar import models
from lacunar.models.training.engine import Engine
from lacunar.models.training.feed import Feed
from lacunar.models.training.recipe import TrainingSettings
from lacunar.models.training.sources import Source

pytestmark = pytest.mark.cluster
LACUNAR = [sys.executable, "-c", "from lacunar.cli.main import main; main()"]

# Each process saves its own networks as it ends, and takes one step of plain descent on its own half of some data.
WORKER = """
import os, sys, torch
from lacunar import models
from lacunar.models.training.loop import Loop

run, (data, folder, config) = Loop.run, sys.argv[1:]

def run_and_save(self, state):
    run(self, state)
    rank, weight = self.engine.rank, torch.nn.Parameter(torch.zeros(2))
    self.engine.update(weight @ torch.tensor([[1.0, 2.0], [3.0, 10.0]])[rank], torch.optim.SGD([weight], lr=1))
    read = list(next(self.feed.indices(1)))
    saved = {"modules": self.recipe.modules.state_dict(), "descent": weight.data, "read": read}
    torch.save(saved, f"{folder}/rank{rank}.pt")

Loop.run = run_and_save
models.train("mat", data, f"{folder}/out", config=config, device="cpu", jobs=1, minutes=30)
"""


def test_two_torchrun_processes_end_with_the_same_weights(dataset, tiny, toml, tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [
        *torchrun,
        f"--master-port={port}",
        tmp_path / "worker.py",
        dataset,
        tmp_path,
        toml(tiny("mat", steps=3)),
    ]
    subprocess.run(command, check=True, timeout=300, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in range(2))
    assert all(torch.equal(tensor, second["modules"][name]) for name, tensor in first["modules"].items())
    assert first["modules"]["live.mapping.w_avg"].any()
    assert first["descent"].tolist() == second["descent"].tolist() == [-2, -6]
    assert (first["read"], second["read"]) == ([2], [3])
    assert models.load("mat", tmp_path / "out" / "weights.safetensors")


def test_a_killed_run_resumes_to_the_same_bytes(dataset, tiny, toml, tmp_path):
    config, out = toml(tiny("colour-gan", steps=90, validate_every=10, patience=0)), tmp_path / "killed"
    process = subprocess.Popen(
        [*LACUNAR, "train", "colour-gan", dataset, out, "--config", config, "--jobs", "1", "--device", "cpu"]
    )
    while not (out / "samples" / "0000040.png").exists() and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert not (out / "samples" / "0000090.png").exists()
    resumed, unbroken = (
        models.train("colour-gan", dataset, folder, config=config, device="cpu", jobs=1)
        for folder in (out, tmp_path / "unbroken")
    )
    assert resumed.read_bytes() == unbroken.read_bytes()


def test_loader_processes_give_the_same_batches(dataset):
    settings, engine = TrainingSettings(patch=32, batch=2), Engine(torch.device("cpu"))
    here, there = (Feed(Source(str(dataset)).patches("train", 32), settings, engine, n).batches(5) for n in (0, 1))
    for _ in range(3):
        assert torch.equal(next(here)["truth"], next(there)["truth"])
