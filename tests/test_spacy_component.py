import pickle
import shutil

import pytest
from tiny_runs import INPUTS, MODELS

import etcdre
from etcdre.speaker_lines import parse_transcript

spacy = pytest.importorskip("spacy")


def build(kind, folder):
    nlp = spacy.blank("en")
    nlp.add_pipe(kind, config={"model": str(folder), "threshold": 0.0})  # found by its entry point
    return nlp


def said(record, span):
    text = record["turns"][span["turn"]]["text"] if "turns" in record else record["text"]
    return text[span["start"] : span["end"]]


@pytest.fixture
def with_given_names(monkeypatch):
    """A tiny model finds few names, so these tests give it some."""
    from etcdre.pipeline_base import RelationPipeline

    forward = RelationPipeline._forward
    entities = [{"name": name, "type": kind} for name, kind in (("Tom", "PER"), ("Oslo", "GPE"))]
    monkeypatch.setattr(
        RelationPipeline,
        "_forward",
        lambda self, records, **options: forward(self, [r | {"entities": entities} for r in records], **options),
    )


@pytest.mark.parametrize("kind", MODELS)
def test_the_pipelines_results_stand_on_the_doc(tiny_checkpoints, with_given_names, kind):
    text = f"\n  {INPUTS[kind]}"
    doc = build(kind, tiny_checkpoints(kind))(text)
    record = etcdre.load(tiny_checkpoints(kind))(text, threshold=0.0)
    assert len(doc._.relations) == len(record["relations"]) > 0
    for found, expected in zip(doc._.relations, record["relations"], strict=True):
        assert found | {"evidence": None} == expected | {"evidence": None}
        quoted = [text[span["start"] : span["end"]] for span in found["evidence"]]
        assert quoted == [said(record, span) for span in expected["evidence"]] != []
    spans = [(span.text, span.label_, span.kb_id_, span.start_char) for span in doc.spans[kind]]
    assert spans == [("Tom", "PER", "Tom", text.index("Tom")), ("Oslo", "GPE", "Oslo", text.index("Oslo"))]


def test_pipe_batches_and_one_bad_text_fails_alone(tiny_checkpoints, monkeypatch):
    nlp = build("etcdre", tiny_checkpoints("etcdre"))
    pipeline, sizes, failed = nlp.get_pipe("etcdre").pipeline, [], []
    extract = pipeline.extract
    monkeypatch.setattr(pipeline, "extract", lambda records, **o: sizes.append(len(records)) or extract(records, **o))
    texts = ["Ana: Hi.", "", "Ben: Hello.", "Ivy: Hey.", "Max: Bye."]
    docs = list(nlp.pipe(texts, batch_size=3))
    assert sizes == [3, 2]
    assert [[entity["name"] for entity in doc._.entities[:1]] for doc in docs] == [[t[:3]] if t else [] for t in texts]

    with pytest.raises(etcdre.InputError, match="no speakers"):
        list(nlp.pipe(["Ana: Hi.", "Nobody speaks here."]))
    nlp.set_error_handler(lambda name, component, docs, error: failed.extend(doc.text for doc in docs))
    assert [doc.text for doc in nlp.pipe(["Ana: Hi.", "Nobody speaks here.", "Ben: Hi."])] == ["Ana: Hi.", "Ben: Hi."]
    assert failed == ["Nobody speaks here."]


@pytest.mark.parametrize("kind", MODELS)
def test_a_saved_pipeline_needs_no_other_folder(tiny_checkpoints, with_given_names, tmp_path, kind):
    folder = shutil.copytree(tiny_checkpoints(kind), tmp_path / "model")
    nlp = build(kind, folder)
    before = nlp(INPUTS[kind])
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    loaded = spacy.load(tmp_path / "saved")
    loaded.to_disk(tmp_path / "saved")
    copied = pickle.loads(pickle.dumps(loaded.get_pipe(kind)))  # as for n_process, where processes are spawned
    assert (
        loaded(INPUTS[kind])._.relations == copied(nlp.make_doc(INPUTS[kind]))._.relations == before._.relations != []
    )

    stored = spacy.tokens.DocBin(docs=[before], store_user_data=True).to_bytes()
    [after] = spacy.tokens.DocBin().from_bytes(stored).get_docs(nlp.vocab)
    assert [fact["score"] for fact in after._.relations] == [fact["score"] for fact in before._.relations]
    assert [span.text for span in after.spans[kind]] == ["Tom", "Oslo"]


@pytest.mark.parametrize(
    "marked",
    [
        "Tom: «Tom» is me.\nAna: Hi «Tom»\nTom: Hi.",
        "Call about Tom in Oslo\r\n\r\nAna: «Tom» lives\r\n   in   «Oslo».\r\nBen: Yes.",
        "[0:05] **Ana:** «5» dogs, **«Tom»** and [«Ben»](https://example.com/Ben)\n[0:15] **Ben:** «15» cats.",
        "Tom: I saw «Tom»\nTom: today.\nTom: «Tom» Lee, that is.\nAna: Oh.",
        "Ana  0:03\nMy brother «To\u00adm» is here.\n\nBen  0:09\n😀 «Tom»'s my «friend».",
        "小明：我哥哥\n小明：住在«北京»。\n小红：«小明»好。",
    ],
)
def test_offsets_lead_back_past_titles_labels_times_and_markup(marked):
    from etcdre.spacy_component.offsets import TurnOffsets

    text = marked.replace("«", "").replace("»", "")
    turns = parse_transcript(text)

    def places(with_marks):
        marks = [index for index, character in enumerate(with_marks) if character in "«»"]
        bare = [index - count for count, index in enumerate(marks)]
        return list(zip(bare[::2], bare[1::2], strict=True))

    offsets = TurnOffsets(text, turns)
    found = [
        offsets.in_text({"turn": index, "start": start, "end": end})
        for index, turn in enumerate(parse_transcript(marked))
        for start, end in places(turn["text"])
    ]
    assert [(span["start"], span["end"]) for span in found] == places(marked)
