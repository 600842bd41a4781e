import pickle
import sys
import types
from collections import OrderedDict
from unittest import mock

import numpy as np
import pytest
import torch

from lacunar.models.mat.discriminator import Discriminator
from lacunar.models.mat.generator import Generator
from lacunar.models.mat.shape import Shape

SHAPE = Shape(128, 1 / 32)


@pytest.fixture(scope="session")
def networks():
    torch.manual_seed(0)
    made = {"G": Generator(SHAPE), "D": Discriminator(SHAPE), "G_ema": Generator(SHAPE)}
    for name, parameter in made["G_ema"].named_parameters():
        if name.endswith("noise_strength"):
            parameter.data.fill_(0.1)
    return made


def _reconstruct_persistent_obj(description):
    raise AssertionError("only named, never called")


class EasyDict(dict):
    pass


_reconstruct_persistent_obj.__module__, EasyDict.__module__ = "torch_utils.persistence", "dnnlib.util"


@pytest.fixture(scope="session")
def snapshot_of():
    """Pickle networks as MAT's training does: each of its modules as a call that carries its source."""

    def pickled(networks, source="", protocol=4):
        class Persistent:
            def __init__(self, state):
                self.state = state

            def __reduce__(self):
                description = {"type": "class", "module_src": source, "class_name": "Layer", "state": self.state}
                return _reconstruct_persistent_obj, (description,), None

        def stored(module):
            children = OrderedDict((name, stored(child)) for name, child in module._modules.items())
            if type(module) in (torch.nn.Sequential, torch.nn.ModuleList):
                return type(module)() if not children else _holding(type(module)(), children)
            return Persistent(
                {
                    "_parameters": OrderedDict(module._parameters, absent=None),
                    "_buffers": OrderedDict(module._buffers, resample_filter=torch.ones(4, 4)),
                    "_modules": OrderedDict(children, softmax=torch.nn.Softmax(-1), absent=None),
                    "_non_persistent_buffers_set": set(),
                    "gain": np.sqrt(2),
                }
            )

        contents = {"training_set_kwargs": EasyDict(resolution=128), "augment_pipe": None}
        contents |= {name: stored(network) for name, network in networks.items()}
        theirs = {
            "torch_utils": {},
            "torch_utils.persistence": {"_reconstruct_persistent_obj": _reconstruct_persistent_obj},
        }
        theirs |= {"dnnlib": {}, "dnnlib.util": {"EasyDict": EasyDict}}
        with mock.patch.dict(sys.modules, {name: types.SimpleNamespace(**names) for name, names in theirs.items()}):
            return pickle.dumps(contents, protocol)

    return pickled


def _holding(container, children):
    container._modules = children
    return container
