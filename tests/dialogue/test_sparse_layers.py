"""Each sparse operator against a dense reference, in values and gradients, on both back ends."""

import pytest
import torch
from torch.nn import functional as F

from etcdre import scatter_ops
from etcdre.constraint_graph import ConstraintGraph, allowed_relations
from etcdre.dialogue_graph import Edges, GraphAttention

INDEX = torch.tensor([3, 0, 0, 3, 1, 3])  # groups 2 and 4 are empty
MEMBER = F.one_hot(INDEX, 5).T[..., None].bool()


@pytest.fixture(autouse=True, params=["pytorch", "torch-scatter"])
def back_end(request, monkeypatch):
    module = None if request.param == "pytorch" else pytest.importorskip("torch_scatter")
    monkeypatch.setattr(scatter_ops, "torch_scatter", module)
    torch.manual_seed(0)


def assert_same(sparse, dense, inputs):
    torch.testing.assert_close(sparse, dense)
    direction = torch.randn_like(dense)
    gradients = [torch.autograd.grad(output, inputs, direction, retain_graph=True) for output in (sparse, dense)]
    torch.testing.assert_close(*gradients)


DENSE = {
    "scatter_sum": lambda x: (MEMBER * x).sum(1),
    "scatter_mean": lambda x: (MEMBER * x).sum(1) / MEMBER.sum(1).clamp(min=1),
    "scatter_max": lambda x: torch.where(MEMBER, x, -1e9).amax(1) * MEMBER.any(1),
    "scatter_softmax": lambda x: (torch.where(MEMBER, x, -1e9).softmax(1) * MEMBER).sum(0),
}


@pytest.mark.parametrize("name", DENSE)
def test_scatter_equals_dense(name):
    values = (torch.randn(6, 4, dtype=torch.float64) * 30 - 20).requires_grad_()
    assert_same(getattr(scatter_ops, name)(values, INDEX, 5), DENSE[name](values), [values])


@pytest.mark.parametrize("name", ["scatter_sum", "scatter_mean", "scatter_max"])
def test_no_edges_give_zeros(name):
    result = getattr(scatter_ops, name)(torch.zeros(0, 2), torch.zeros(0, dtype=torch.long), 3)
    assert result.tolist() == [[0, 0]] * 3


@pytest.mark.parametrize("gated", [True, False])
def test_graph_attention_equals_dense(config, gated):
    config.update({"hidden_size": 12, "gated_graph": gated})
    layer = GraphAttention(config).double().eval()
    gate = torch.nn.init.constant_(layer.gate, 0.3) if gated else 1
    sources, targets = (torch.randn(count, 12, dtype=torch.float64, requires_grad=True) for count in (4, 5))
    edges = Edges(torch.tensor([0, 1, 2, 3, 3, 1]), INDEX, torch.tensor([0, 5, 2, 7, 1, 1]))

    adjacent, features = torch.zeros(5, 4, 1, dtype=torch.bool), torch.zeros(5, 4, dtype=torch.long)
    adjacent[edges.targets, edges.sources], features[edges.targets, edges.sources] = True, edges.features
    scores = layer.target_score(targets)[:, None] + layer.source_score(sources) + layer.edge_score(features)
    weights = F.leaky_relu(scores, 0.2).masked_fill(~adjacent, -1e9).softmax(1) * adjacent
    messages = torch.einsum("tsh,shd->thd", weights, layer.value(sources).unflatten(1, (layer.heads, -1)))
    updated = targets + gate * layer.output(F.elu(messages.flatten(1)))
    dense = layer.norm(updated + gate * layer.feed_forward(updated))

    assert_same(layer(sources, targets, edges), dense, [sources, targets, *layer.parameters()])


def test_constraint_graph_equals_dense(config):
    graph, count = ConstraintGraph(config).double(), len(config.relations)
    subjects, objects = torch.zeros(2, count, config.type_count, dtype=torch.float64)
    for subject, relation, object_ in config.constraints:
        row = config.relations.index(relation)
        subjects[row, config.type_id(subject)] = objects[row, config.type_id(object_)] = 1
    incoming = torch.eye(count + config.type_count, dtype=torch.float64)
    incoming[:count, count:], incoming[count:, :count] = subjects, objects.T
    nodes = torch.cat([graph.relation_embeddings.weight, graph.type_embeddings.weight])
    for layer in graph.layers:
        nodes = F.gelu(layer(nodes) + F.normalize(incoming, p=1) @ nodes)
    means = [F.normalize(ends, p=1) @ nodes[count:] for ends in (subjects, objects)]

    assert_same(graph()[0], torch.cat([nodes[:count], *means], dim=1), list(graph.parameters()))


def test_what_training_never_saw_is_not_forbidden(config):
    config.relations.append("per:place_of_birth")
    allowed = allowed_relations(config)
    assert allowed[0, 1].tolist() == [False, False, False, True, False, True]
    assert allowed[config.type_id(None)].all()
    assert ConstraintGraph(config)()[0].isfinite().all()
