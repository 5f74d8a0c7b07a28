"""How a list of triples is written as choices, and what each step may choose.

A triple takes five steps. Each step picks one *option*: the stop symbol, a relation or an input token, numbered in
that order so that padding never moves one. Shapes: B windows, T tokens, O options, S choices, N steps being scored.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

SUBJECT_START, SUBJECT_END, OBJECT_START, OBJECT_END, RELATION = range(5)
BOUNDARIES = 4
STEPS = 5
STOP = 0
PADDING = -100
ROLES = 2 * BOUNDARIES + 3


class Triple(NamedTuple):
    """Token positions, ends included, and the index of a relation."""

    subject_start: int
    subject_end: int
    object_start: int
    object_end: int
    relation: int


class StepLayout(NamedTuple):
    """The order of a triple's steps and the numbering of the options."""

    relation_count: int
    entities_first: bool

    @property
    def order(self) -> tuple[int, ...]:
        boundaries = (SUBJECT_START, SUBJECT_END, OBJECT_START, OBJECT_END)
        return (*boundaries, RELATION) if self.entities_first else (RELATION, *boundaries)

    @property
    def first_token(self) -> int:
        return 1 + self.relation_count

    def choices(self, triple: Triple) -> list[int]:
        return [triple[kind] + self._first_option(kind) for kind in self.order]

    def triple(self, choices: list[int]) -> Triple:
        return Triple(*(choices[self.order.index(kind)] - self._first_option(kind) for kind in range(STEPS)))

    def _first_option(self, kind: int) -> int:
        return 1 if kind == RELATION else self.first_token


class History:
    """What has been chosen before each of `steps`. A step never sees its own choice or a later one.

    Training scores all steps at once and decoding one at a time, from the same definitions.
    """

    def __init__(self, layout: StepLayout, choices: Tensor, steps: range, token_count: int) -> None:
        self.layout, self.choices, self.steps = layout, choices, steps
        self.option_count = layout.first_token + token_count
        every = torch.arange(choices.shape[1], device=choices.device)
        self.scored = every[steps.start : steps.stop]  # [N]
        all_kinds = torch.tensor(layout.order, device=choices.device)[every % STEPS]
        self.kinds = all_kinds[self.scored]  # [N]
        self.previous = F.pad(choices, (1, 0), value=STOP)[:, self.scored]  # [B, N]
        self.before = every < self.scored[:, None]  # [N, S]
        self._same_triple = every // STEPS == self.scored[:, None] // STEPS  # [N, S]
        self._boundary = F.one_hot(all_kinds, STEPS)[:, :BOUNDARIES]  # [S, 4]
        self._picked = (choices[..., None] == torch.arange(self.option_count, device=choices.device)).float()
        self.current = self.copied(self.before & self._same_triple)  # [B, N, T, 4]

    def copied(self, among: Tensor) -> Tensor:
        """[B, N, T, 4]: whether each token is each boundary in the choices that `among` [N, S] selects."""
        tokens = self._picked[..., self.layout.first_token :]
        return torch.einsum("bst,nsk->bntk", tokens, (among[..., None] * self._boundary).float()).clamp(max=1).float()

    def continuations(self, among: Tensor) -> Tensor:
        """[B, N, O]: what the triples selected by `among` chose after the same choices as the current one."""
        triples = F.pad(self.choices, (0, -self.choices.shape[1] % STEPS)).unflatten(1, (-1, STEPS))
        # A prefix is read as a number in base O + 1, so that one comparison tells whether two are the same.
        digits = (triples[..., :-1] + 1) * (self.option_count + 1) ** torch.arange(STEPS - 1, device=triples.device)
        prefixes = F.pad(digits.cumsum(-1), (1, 0)).flatten(1)[:, : self.choices.shape[1]]
        alike = prefixes[:, self.scored, None] == prefixes[:, None]
        return ((alike & among).float() @ self._picked).clamp(max=1).float()

    def remaining(self, gold: Tensor) -> Tensor:
        """[B, N, O]: every option that continues a `gold` [B, S] triple still to come; stop when none is left."""
        right = self.continuations(~self.before & gold[:, None])
        right[..., STOP] *= right[..., STOP + 1 :].sum(-1) == 0
        return right

    def boundaries(self, gold: Tensor) -> Tensor:
        """[B, T, 4]: label correction's four sequences, which mark each boundary of all `gold` [B, S] triples."""
        tokens = self._picked[..., self.layout.first_token :] * gold[..., None]
        return (tokens.mT @ self._boundary.float()).clamp(max=1).float()

    def roles(self, taken: Tensor) -> Tensor:
        """[B, N, T, ROLES]: each token's part in this triple and earlier ones, and its distance from the last copy."""
        last = self.previous[..., None] - self.layout.first_token
        offset = (torch.arange(self.current.shape[2], device=last.device) - last) * (last >= 0)
        distances = torch.stack([offset, -offset], -1).clamp(min=0).log1p()
        earlier = self.copied(self.before & ~self._same_triple)
        return torch.cat([self.current, earlier, taken[..., self.layout.first_token :, None], distances], -1)

    def allowed(self, word_starts: Tensor, word_ends: Tensor, *, same_span: bool) -> Tensor:
        """[B, N, O]: the paper's masks. An entity is whole words, and ends at or after its own start."""
        marks = self.current > 0
        kinds = self.kinds[:, None]
        subject_ends = word_ends[:, None] & (marks[..., SUBJECT_START].cumsum(-1) > 0)
        object_ends = word_ends[:, None] & (marks[..., OBJECT_START].cumsum(-1) > 0)
        if not same_span:
            same_start = (marks[..., SUBJECT_START] & marks[..., OBJECT_START]).any(-1, keepdim=True)
            object_ends &= ~(same_start & marks[..., SUBJECT_END])
        tokens = word_starts[:, None] & ((kinds == SUBJECT_START) | (kinds == OBJECT_START))
        tokens |= (subject_ends & (kinds == SUBJECT_END)) | (object_ends & (kinds == OBJECT_END))
        relations = (kinds == RELATION).expand(len(tokens), -1, self.layout.relation_count)
        others = torch.cat([relations, tokens], -1)
        # Stopping is also the way out of a dead end, such as a text of one word.
        stop = (self.scored[:, None] % STEPS == 0) | ~others.any(-1, keepdim=True)
        return torch.cat([stop, others], -1)
