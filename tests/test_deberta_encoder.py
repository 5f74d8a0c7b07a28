import pytest
import torch
from tiny_deberta import deberta_config
from transformers import DebertaV2Config, DebertaV2Model

from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.deberta_encoder import SkewedAttention
from etcdre.dialogue_encoder import encode_dialogues
from etcdre.modeling_base import build_encoder


@pytest.fixture
def encoders():
    torch.manual_seed(0)
    reference, ours = DebertaV2Model(deberta_config()).eval(), build_encoder(deberta_config()).eval()
    ours.load_state_dict(reference.state_dict())
    assert isinstance(ours.encoder.layer[0].attention.self, SkewedAttention)
    return reference, ours


def batch(length):
    mask = torch.ones(3, length, dtype=torch.long)
    mask[1, (length + 1) // 2 :] = 0
    return torch.randint(4, 60, (3, length)), mask


@pytest.mark.parametrize("length", [1, 2, 9, 40, 300, 600])
def test_states_and_gradients_are_those_of_transformers(encoders, length):
    ids, mask = batch(length)
    states = [encoder(ids, mask).last_hidden_state[mask.bool()] for encoder in encoders]
    torch.testing.assert_close(*states, atol=1e-4, rtol=0)
    with torch.inference_mode():
        torch.testing.assert_close(encoders[1](ids, mask).last_hidden_state[mask.bool()], states[0], atol=1e-4, rtol=0)
    for own in states:
        own[:, 3].mean().backward()
    for expected, actual in zip(*(encoder.parameters() for encoder in encoders), strict=True):
        torch.testing.assert_close(actual.grad, expected.grad, atol=1e-4, rtol=1e-3)


def test_bfloat16_is_close_in_states_and_gradients(encoders):
    ids, mask = batch(40)
    expected = encoders[0](ids, mask).last_hidden_state[0]
    with torch.autocast("cpu", torch.bfloat16):
        actual = encoders[1](ids, mask).last_hidden_state[0]
    assert (actual - expected).norm() < 0.1 * expected.norm()
    (expected[:, 3].sum() + actual[:, 3].sum()).backward()
    expected, actual = (encoder.encoder.rel_embeddings.weight.grad for encoder in encoders)
    assert (actual - expected).norm() < 0.2 * expected.norm()


def test_a_turn_causal_mask_hides_later_turns(encoders):
    embeddings, mask, turns = torch.randn(1, 8, 32), torch.ones(1, 8), torch.tensor([[0] * 5 + [1] * 3])
    whole = encode_dialogues(encoders[1], embeddings, mask, turns, turn_causal=True)
    first_turn = encoders[0](inputs_embeds=embeddings[:, :5]).last_hidden_state
    torch.testing.assert_close(whole[:, :5], first_turn, atol=1e-4, rtol=0)


def test_attention_weights_can_still_be_asked_for(encoders):
    ids, mask = batch(9)
    torch.testing.assert_close(*(encoder(ids, mask, output_attentions=True).attentions for encoder in encoders))


def test_a_convolution_cannot_be_turn_causal():
    with pytest.raises(ValueError, match="without a convolution"):
        EtcdreConfig(encoder_config=DebertaV2Config(conv_kernel_size=3), turn_causal=True)
