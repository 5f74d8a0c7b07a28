import pytest
import torch
from torch import nn

from etcdre.training.cpu_dropout import QuickDropout, use_quick_dropout


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_it_drops_its_share_in_every_column_and_keeps_the_mean(share):
    model = nn.Sequential(nn.Dropout(share))
    use_quick_dropout(model)
    assert isinstance(model[0], QuickDropout)
    torch.manual_seed(0)
    ones = torch.ones(20_001, 4)  # each column has its own quarter of the random bits
    dropped = model(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert model.eval()(ones) is ones
