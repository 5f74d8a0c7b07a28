"""What keeps the work in proportion to the text."""

import torch

from etcdre import pair_reader, speakers
from etcdre.dialogue_scoring import Job, _batches
from etcdre.name_search import NameIndex


def batch_lengths(lengths, batch_size=None):
    jobs = [Job(None, 0, [0] * length, []) for length in lengths]
    return [[len(job.window) for job in batch] for batch in _batches(jobs, batch_size, 400)]


def test_a_batch_ends_when_it_is_full_or_would_waste_much_on_padding():
    assert batch_lengths([20, 100, 99, 100, 98, 100, 22, 500]) == [[500], [100, 100, 100, 99], [98], [22, 20]]
    assert batch_lengths([20, 500, 100], batch_size=2) == [[500, 100], [20]]
    assert batch_lengths([]) == []


def test_names_that_share_a_word_are_not_all_searched_for():
    index = NameIndex(["Tom", *(f"Ana N{number}" for number in range(100)), "O'Neil"])
    assert index.candidates("ana n7 and O’Neil met Ana N3 and Tom.") == ["Ana N3", "Ana N7", "O'Neil", "Tom"]


def test_a_shared_first_name_is_not_compared_with_every_speaker(monkeypatch):
    cast, compared = speakers.Cast(), []
    for letter in "abcdefgh":
        cast.add(f"Ana Silv{letter}")
    monkeypatch.setattr(speakers, "is_short_for", lambda *names: compared.append(names) or True)
    assert cast.called("Ana") is None and len(compared) == 2


def test_the_readers_chunks_change_no_score(make_pipeline, monkeypatch):
    def crowd(count):
        names = [f"N{number}" for number in range(count)]
        entities = [{"name": name, "type": "PER"} for name in names]
        return {"turns": [{"speaker": "Ana", "text": " ".join(names)}], "entities": entities}

    pipeline = make_pipeline()
    inputs = pipeline.processor([crowd(count) for count in (1, 4, 23, 2, 0, 6, 6, 6, 9)])
    with torch.no_grad():
        joined = pipeline.model(**inputs)
        monkeypatch.setattr(pair_reader, "_cpu_chunks", lambda windows: pair_reader._even_chunks(len(windows)))
        even = pipeline.model(**inputs)
    torch.testing.assert_close(joined.logits, even.logits)
    torch.testing.assert_close(joined.trigger_logits, even.trigger_logits)
