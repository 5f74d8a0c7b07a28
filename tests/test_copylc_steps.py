import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from etcdre.copylc_steps import STEPS, STOP, History, StepLayout, Triple

TOKENS = 4
LAYOUT = StepLayout(relation_count=2, entities_first=True)
positions = st.integers(0, TOKENS - 1)
triples = st.builds(Triple, positions, positions, positions, positions, st.integers(0, 1))


def history_of(layout, written):
    choices = torch.tensor([[choice for triple in written for choice in layout.choices(triple)] + [STOP]])
    return History(layout, choices, range(choices.shape[1]), TOKENS)


def chosen(row):
    return set(row.nonzero().flatten().tolist())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(triples, st.booleans()), max_size=5, unique_by=lambda item: item[0]), st.booleans())
def test_the_order_free_target_is_every_continuation_of_a_gold_triple_still_to_come(marked, entities_first):
    layout = StepLayout(2, entities_first)
    assert all(layout.triple(layout.choices(triple)) == triple for triple, _ in marked)
    gold = torch.tensor([[is_gold for _, is_gold in marked for _ in range(STEPS)] + [True]])
    right = history_of(layout, [triple for triple, _ in marked]).remaining(gold)[0]
    for step, row in enumerate(right):
        number, place = divmod(step, STEPS)
        prefix = layout.choices(marked[number][0])[:place] if place else []
        to_come = [layout.choices(triple) for triple, is_gold in marked[number:] if is_gold]
        expected = {choices[place] for choices in to_come if choices[:place] == prefix}
        assert chosen(row) == (expected or ({STOP} if place == 0 else set()))


def test_label_correction_marks_the_four_boundaries_of_gold_triples_only():
    history = history_of(LAYOUT, [Triple(0, 1, 3, 3, 0), Triple(3, 3, 2, 2, 0), Triple(0, 1, 2, 3, 1)])
    gold = torch.tensor([[True] * 5 + [False] * 5 + [True] * 6])
    assert [chosen(sequence) for sequence in history.boundaries(gold)[0].T] == [{0}, {1}, {2, 3}, {3}]


@pytest.mark.parametrize(("same_span", "object_ends"), [(True, {2, 3}), (False, {3})])
def test_masks_keep_entities_to_whole_words_and_ends_after_starts(same_span, object_ends):
    starts, ends = torch.tensor([[True, True, False, True]]), torch.tensor([[True, False, True, True]])
    allowed = history_of(LAYOUT, [Triple(1, 2, 1, 3, 0)]).allowed(starts, ends, same_span=same_span)[0]
    tokens = [chosen(row[LAYOUT.first_token :]) for row in allowed]
    symbols = [chosen(row[: LAYOUT.first_token]) for row in allowed]
    assert tokens == [{0, 1, 3}, {2, 3}, {0, 1, 3}, object_ends, set(), {0, 1, 3}]
    assert symbols == [{STOP}, set(), set(), set(), {1, 2}, {STOP}]


def test_a_dead_end_can_only_stop():
    one_word = torch.tensor([[True, False, False, False]])
    allowed = history_of(LAYOUT, [Triple(0, 0, 0, 0, 0)]).allowed(one_word, one_word, same_span=False)[0]
    assert chosen(allowed[3]) == {STOP}
