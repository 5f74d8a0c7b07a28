"""The constraint graph: which entity types each relation joins, and the GCN over it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_etcdre import EtcdreConfig
from .scatter_ops import scatter_mean


def constraint_ids(config: EtcdreConfig) -> np.ndarray:
    """The constraints as `(3, constraints)` ids: subject type, relation, object type."""
    relation_ids = {relation: index for index, relation in enumerate(config.relations)}
    rows = [(config.type_id(s), relation_ids[relation], config.type_id(o)) for s, relation, o in config.constraints]
    return np.array(rows, dtype=np.int64).reshape(-1, 3).T


def allowed_relations(config: EtcdreConfig) -> np.ndarray:
    """`(subject types, object types, relations)` booleans. What training said nothing about is not forbidden."""
    allowed = np.zeros((config.type_count, config.type_count, len(config.relations)), dtype=bool)
    subjects, relations, objects = constraint_ids(config)
    allowed[subjects, objects, relations] = True
    unseen = ~allowed.any(axis=(0, 1))
    allowed[:, :, unseen] = True
    allowed[-1] = allowed[:, -1] = True
    return allowed | (not config.use_constraint_information)


class ConstraintGraph(nn.Module):
    """Two GCN layers over relation and type nodes: v_i = ρ(W v_i + b + mean of v_j over the edges j → i).

    Edges run subject type → relation → object type, and from each node to itself.
    """

    edges: Tensor
    subject_edges: Tensor
    object_edges: Tensor

    def __init__(self, config: EtcdreConfig) -> None:
        super().__init__()
        self.config = config
        self.relation_embeddings = nn.Embedding(len(config.relations), config.constraint_size)
        self.type_embeddings = nn.Embedding(config.type_count, config.constraint_size)
        depth = 2 if config.use_constraint_graph else 0
        self.layers = nn.ModuleList(nn.Linear(config.constraint_size, config.constraint_size) for _ in range(depth))
        for name, edges in self.edge_lists().items():
            self.register_buffer(name, edges, persistent=False)

    def edge_lists(self) -> dict[str, Tensor]:
        """`(2, edges)` sources and targets. Nodes are the relations, then the types."""
        subjects, relations, objects = constraint_ids(self.config)
        first_type = len(self.config.relations)
        subject_edges = np.unique(np.stack([first_type + subjects, relations]), axis=1)
        object_edges = np.unique(np.stack([relations, first_type + objects]), axis=1)
        loops = np.tile(np.arange(first_type + self.config.type_count), (2, 1))
        edges = np.concatenate([subject_edges, object_edges, loops], axis=1)
        lists = {"edges": edges, "subject_edges": subject_edges, "object_edges": object_edges}
        return {name: torch.tensor(array) for name, array in lists.items()}

    def forward(self) -> tuple[Tensor, Tensor]:
        """Each relation's c_r = [r; mean of its subject types; mean of its object types], and each type's vector."""
        nodes = torch.cat([self.relation_embeddings.weight, self.type_embeddings.weight])
        for layer in self.layers:
            nodes = F.gelu(layer(nodes) + scatter_mean(nodes[self.edges[0]], self.edges[1], len(nodes)))
        count = self.relation_embeddings.num_embeddings
        subject_types = scatter_mean(nodes[self.subject_edges[0]], self.subject_edges[1], count)
        object_types = scatter_mean(nodes[self.object_edges[1]], self.object_edges[0], count)
        return torch.cat([nodes[:count], subject_types, object_types], dim=1), nodes[count:]
