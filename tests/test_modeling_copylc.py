import pytest
import torch
from tiny_copylc import CHAIN, CITY, CROWD, DESIGNS, IDLE, RECORDS, fitted_pipeline, tiny_model, triples_of

from etcdre.configuration_copylc import CopylcConfig
from etcdre.modeling_copylc import CopylcModel
from etcdre.records import InputError

every_design = pytest.mark.parametrize("design", DESIGNS)


@every_design
def test_learns_overlapping_multi_word_and_many_triples(design):
    results = fitted_pipeline(design)([record["text"] for record in RECORDS])
    assert [triples_of(result) for result in results] == [triples_of(record) for record in RECORDS]


@every_design
def test_every_parameter_gets_a_finite_gradient(design):
    model = tiny_model(**DESIGNS[design])
    model(**model.processor(RECORDS)).loss.backward()
    assert all(p.grad.isfinite().all() and p.grad.any() for p in model.parameters())


@every_design
def test_one_step_at_a_time_equals_teacher_forcing_and_sees_no_later_choice(design):
    model = tiny_model(**DESIGNS[design])
    batch = model.processor([CROWD, CHAIN])
    forced = model(**batch).logits
    choices, _ = batch.pop("labels").clamp(min=0), batch.pop("decoys")
    memory, state = model.encode(**batch), None
    for step in range(choices.shape[1]):
        so_far = torch.nn.functional.pad(choices[:, :step], (0, 1))
        logits, _, state = model._score(memory, so_far, range(step, step + 1), state)
        torch.testing.assert_close(logits[:, 0], forced[:, step], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("pretrained", [False, True])
def test_padding_changes_no_logit_and_is_never_copied(pretrained, tiny_encoder_config, tiny_tokenizer):
    model = tiny_model(tiny_tokenizer, encoder_config=tiny_encoder_config if pretrained else None)
    alone = model(**model.processor(CHAIN)).logits[0]
    padded = model(**model.processor([CHAIN, CITY, CROWD])).logits[0, : len(alone)]
    assert padded.shape[1] > alone.shape[1]
    torch.testing.assert_close(padded[:, : alone.shape[1]], alone, atol=1e-4, rtol=1e-4)
    assert padded[:, alone.shape[1] :].isneginf().all()


def test_copy_scores_depend_on_the_decoders_state():
    model = tiny_model(**DESIGNS["one"])
    copying = model(**model.processor(CROWD)).logits[0, :, model.config.layout.first_token :]
    first, second = copying[1].log_softmax(-1), copying[6].log_softmax(-1)  # two subject starts
    assert not torch.allclose(first, second, atol=1e-3)


def test_label_correction_enters_the_copy_logits_only_when_asked():
    plain, corrected = (tiny_model(correct_copy_logits=switch) for switch in (False, True))
    batch = plain.processor(CHAIN["text"])
    output, first_token = corrected(**batch), plain.config.layout.first_token
    added = (output.logits - plain(**batch).logits)[0, 0, first_token:]
    torch.testing.assert_close(added, torch.nn.functional.logsigmoid(output.tag_logits[0, :, 0]))


def test_an_uncased_encoder_can_learn_letter_case(tiny_encoder_config, tiny_tokenizer):
    model = tiny_model(tiny_tokenizer, encoder_config=tiny_encoder_config)
    batch = model.processor(["Oslo Airport", "Oslo airport"])
    assert batch["token_cases"].tolist() == [[0, 2, 2, 0], [0, 2, 1, 0]]
    torch.testing.assert_close(*model(**batch).tag_logits)
    torch.nn.init.normal_(model.cases.weight)
    assert not torch.allclose(*model(**batch).tag_logits, atol=1e-2)


def test_stopped_windows_leave_the_batch():
    model, rows = fitted_pipeline().model, []
    hook = model.decoder.register_forward_hook(lambda _, inputs, output: rows.append(len(output[0])))
    model.decode(model.encode(**model.processor([IDLE["text"], CHAIN["text"]])))
    hook.remove()
    assert rows == [2] + [1] * 10


@every_design
def test_a_decoder_that_never_chooses_stop_still_ends_with_valid_triples(design):
    model = tiny_model(stop_threshold=1.0, **DESIGNS[design])
    found = model.decode(model.encode(**model.processor([CITY["text"], "Oslo"])))
    assert found[0]
    assert not found[1]
    for triple, score in found[0].items():
        assert triple.subject_start <= triple.subject_end
        assert triple.object_start <= triple.object_end
        assert triple[:2] != triple[2:4]
        assert 0 <= score <= 1


def test_a_decoder_that_only_guesses_gives_up_quietly(caplog):
    model = tiny_model(stop_threshold=1.0)
    (found,) = model.decode(model.encode(**model.processor(CROWD["text"])))
    assert max(found.values()) < 0.01
    assert len(found) <= 3
    assert not caplog.records


def test_a_saved_bilstm_gives_the_same_logits(tmp_path):
    model = fitted_pipeline("mul").model
    model.save_pretrained(tmp_path)
    loaded = CopylcModel.from_pretrained(tmp_path)
    assert torch.equal(loaded(**loaded.processor(RECORDS)).logits, model(**model.processor(RECORDS)).logits)


@pytest.mark.parametrize(
    "setting", [{"decoders": 0}, {"decoder_size": 30}, {"window_tokens": 2}, {"stop_threshold": 0.0}]
)
def test_impossible_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        CopylcConfig(**setting)
