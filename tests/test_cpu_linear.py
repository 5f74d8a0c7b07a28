import subprocess
import sys

import pytest
import torch
from torch.nn import functional as F

from etcdre.cpu_linear import linear, onednn_layers


@pytest.mark.parametrize("bias", [None, torch.ones(200)])
@pytest.mark.parametrize("shape", [(0, 128), (3, 128), (4, 90, 128), (2, 2, 90, 128)])
def test_it_equals_pytorchs_for_any_layout(shape, bias):
    torch.manual_seed(0)
    weight = torch.randn(200, 128)
    strided = torch.randn(*shape[:-1], 256)[..., ::2]
    for inputs in (strided, strided.contiguous(), strided.transpose(0, -2)):
        for matrix in (weight, weight.T.contiguous().T):
            with torch.inference_mode():
                actual = linear(inputs, matrix, bias)
            torch.testing.assert_close(actual, F.linear(inputs, weight, bias), atol=1e-4, rtol=1e-4)


def test_gradients_and_autocast_still_work():
    inputs, weight = torch.ones(400, 128), torch.ones(200, 128, requires_grad=True)
    linear(inputs, weight).sum().backward()
    assert (weight.grad == 400).all()
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        assert linear(inputs, weight).dtype == torch.bfloat16


def test_layers_are_plain_again_afterwards():
    model, inputs = torch.nn.Sequential(torch.nn.Linear(128, 200)), torch.ones(400, 128)
    with pytest.raises(KeyError), torch.inference_mode(), onednn_layers(model):
        inside = model(inputs)
        raise KeyError
    assert type(model[0]) is torch.nn.Linear
    torch.testing.assert_close(inside, model(inputs))


MANY_SHAPES = """
import psutil, torch
from etcdre.cpu_linear import linear

inputs, weight, sizes = torch.randn(1000, 384), torch.randn(384, 384), []
with torch.inference_mode():
    for rows in range(1000, 100, -1):
        linear(inputs[:rows], weight)
        sizes.append(psutil.Process().memory_info().rss)
print((sizes[-1] - sizes[100]) / 1e6)
"""


def test_memory_does_not_grow_with_the_number_of_shapes():
    run = subprocess.run([sys.executable, "-P", "-c", MANY_SHAPES], capture_output=True, text=True, check=True)
    assert float(run.stdout) < 30
