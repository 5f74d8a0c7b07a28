from types import SimpleNamespace

import pytest

from etcdre.training.batches import EpochBatches


def epoch(number, *, records=400, seed=0, weight=lambda _: 1, **options):
    """The batches of an epoch in which each record gives one or two examples, of a length that is its number."""
    made = []

    def examples(record, rng):
        new = [f"{rng.random():.9f}".ljust(20 + record) for _ in range(rng.randint(1, 2))]
        made.extend(new)
        return new

    task = SimpleNamespace(train={"a": range(records)}, examples=examples, batch_weight=weight)
    batches = EpochBatches(task, seed=seed, **options)
    if number:
        made.clear()
        batches.set_epoch(number)
    return [batches[index] for index in range(len(batches))], made


@pytest.mark.parametrize("number", [0, 1, 2])
def test_the_processes_share_each_example_once_in_equally_many_steps(number):
    shares = [epoch(number, batch_size=8, process=process, processes=3) for process in range(3)]
    assert sorted(example for batches, _ in shares for batch in batches for example in batch) == sorted(shares[0][1])
    assert {len(batches) for batches, _ in shares} == {len(epoch(0, batch_size=8, processes=3)[0])}


def test_an_epoch_depends_on_its_number_and_the_seed_alone():
    assert epoch(2, batch_size=8) == epoch(2, batch_size=8)
    assert epoch(2, batch_size=8)[1] != epoch(1, batch_size=8)[1] != epoch(1, batch_size=8, seed=1)[1]


def test_batches_need_little_padding_and_come_in_no_order_of_length():
    batches, made = epoch(0, batch_size=8)
    longest = [max(map(len, batch)) for batch in batches]
    assert sum(length * len(batch) for length, batch in zip(longest, batches, strict=True)) < 1.07 * len("".join(made))
    assert longest != sorted(longest)


def test_no_process_is_left_without_a_batch():
    assert all(epoch(0, records=1, batch_size=8, process=process, processes=4)[0][0] for process in range(4))


def test_batches_weighed_by_length_hold_about_equally_many_tokens():
    batches, made = epoch(0, batch_size=16, weight=len)
    tokens = [sum(map(len, batch)) for batch in batches]
    assert sum(map(len, batches)) == len(made)
    assert max(tokens) - min(tokens) <= 2 * max(map(len, made))


@pytest.mark.parametrize("number", [0, 1, 3])
def test_workers_change_no_batch(number):
    assert epoch(number, batch_size=8, workers=2, epochs=4)[0] == epoch(number, batch_size=8)[0]
