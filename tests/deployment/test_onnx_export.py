import functools
import json
import os
import shutil
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny_copylc import tiny_model
from tiny_deberta import deberta_tokenizer, save_deberta
from tiny_runs import INPUTS, MODELS, TASK_NAMES, dialogue
from transformers import AutoModel, AutoProcessor, pipeline

import etcdre
from etcdre import InputError
from etcdre.configuration_etcdre import EtcdreConfig
from etcdre.deployment import export_onnx, exporting
from etcdre.deployment.extra import require
from etcdre.deployment.quantization import quantize
from etcdre.loading import load_model
from etcdre.modeling_etcdre import EtcdreModel
from etcdre.processing_etcdre import EtcdreProcessor

pytestmark = pytest.mark.skipif(not find_spec("onnxscript"), reason="needs the onnx extra")

ASKED = [
    {**dialogue(name, chatter), "pairs": [{"subject": "Ana", "object": name}, {"subject": name, "object": "Oslo"}]}
    for name, chatter in (("Tom", 0), ("Ivy", 9), ("Max", 3))
]


@pytest.fixture(scope="module")
def exports(tiny_checkpoints, tmp_path_factory):
    return functools.cache(lambda model: export_onnx(tiny_checkpoints(model), tmp_path_factory.mktemp("onnx")))


def logits(extract):
    return np.concatenate([turns.ravel() for turns in extract.logits_by_turn(ASKED)])


@pytest.mark.parametrize("settings", [{"turn_causal": True}, {"encoding": "utterance"}])
def test_a_float32_export_computes_what_its_model_does(tiny_checkpoints, tmp_path, settings):
    model = load_model(tiny_checkpoints("etcdre"), **settings)
    with torch.no_grad():  # or attention is so even that a wrong mask would hide in the rounding
        for parameter in model.encoder.parameters():
            parameter.add_(torch.randn(parameter.shape, generator=torch.Generator().manual_seed(0)) * 0.1)
    exported = etcdre.load(export_onnx(model, tmp_path, int8=False))
    original = model.companions()[1](model=model, device="cpu")
    np.testing.assert_allclose(logits(exported), logits(original), atol=1e-4)
    assert all(parameter.requires_grad for parameter in model.parameters())

    exported.model.config.update({"turn_causal": not model.config.turn_causal, "encoding": "dialogue"})
    with pytest.raises(InputError, match="export it again"):
        exported(INPUTS["etcdre"])


@pytest.mark.parametrize("turn_causal", [False, True])
def test_deberta_exports_at_any_length(tmp_path, turn_causal):
    labels = {"relations": ["per:siblings"], "hidden_size": 32, "turn_causal": turn_causal}
    model = EtcdreModel.from_encoder(EtcdreConfig(**labels), save_deberta(tmp_path / "encoder"))
    model.enable_input_require_grads()  # as gradient checkpointing does
    original = model.companions()[1](model.eval(), EtcdreProcessor(deberta_tokenizer(), model.config), device="cpu")
    exported = etcdre.load(export_onnx(model, tmp_path / "onnx", int8=False))
    np.testing.assert_allclose(logits(exported), logits(original), atol=1e-4)


def test_an_export_whose_graph_takes_one_row_still_runs(exports, tmp_path):
    folder, onnx = shutil.copytree(exports("copylc"), tmp_path / "export"), require("onnx")
    graph = onnx.load(folder / "encoder.onnx")
    graph.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(graph, folder / "encoder.onnx")
    texts = [INPUTS["copylc"]] * 3
    assert etcdre.load(folder)(texts, threshold=0) == etcdre.load(exports("copylc"))(texts, threshold=0)


def test_int8_stays_close(tiny_checkpoints, exports):
    original, exported = etcdre.load(tiny_checkpoints("etcdre")), etcdre.load(exports("etcdre"))
    np.testing.assert_allclose(logits(exported), logits(original), atol=0.02)
    original, exported = etcdre.load(tiny_checkpoints("copylc")), etcdre.load(exports("copylc"))
    batch = original.processor([INPUTS["copylc"], "Ben."])
    torch.testing.assert_close(exported.model(**batch).logits, original.model(**batch).logits, atol=0.05, rtol=0)
    assert exported(INPUTS["copylc"])["text"] == INPUTS["copylc"]


@pytest.mark.parametrize("threads", [1, 2, 8])  # with 2, the batch's rows run side by side
def test_a_row_has_exactly_the_same_states_in_any_batch(exports, monkeypatch, threads):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    model = etcdre.load(exports("copylc")).model
    alone, together = (model.processor(texts) for texts in (["Tom."], ["Tom.", "Ben.", INPUTS["copylc"]]))
    first, second = (
        model.encoder(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).last_hidden_state[0]
        for batch in (alone, together)
    )
    assert len(second) > len(first) and torch.equal(first, second[: len(first)])


@pytest.mark.parametrize("is_transposed", [False, True])
def test_each_token_is_rounded_on_its_own_and_weights_cannot_overflow(is_transposed):
    onnx, rng = require("onnx"), np.random.default_rng(0)
    weight = rng.normal(size=(16, 8)).astype(np.float32)
    weight[:, 0] = 0
    x, y, z = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in "xyz")
    nodes = [onnx.helper.make_node("MatMul", ["x", "w"], [output]) for output in "yz"]
    stored = onnx.numpy_helper.from_array(weight, "w")
    if is_transposed:
        nodes.insert(0, onnx.helper.make_node("Transpose", ["turned"], ["w"], perm=[1, 0]))
        stored = onnx.numpy_helper.from_array(weight.T, "turned")
    graph = onnx.helper.make_graph(nodes, "linear", [x], [y, z], [stored])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 23)], ir_version=10)
    quantize(model)

    tokens = (rng.normal(size=(3, 16)) * [[1e-3], [1e3], [0]]).astype(np.float32)
    products = require("onnxruntime").InferenceSession(model.SerializeToString()).run(None, {"x": tokens})
    for product in products:
        error = np.linalg.norm(product - tokens @ weight, axis=1)
        assert (error <= 0.03 * np.linalg.norm(tokens @ weight, axis=1)).all()
    (stored,) = (onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer if len(tensor.dims) == 2)
    assert stored.dtype == np.int8 and 2 * 255 * int(np.abs(stored).max()) < 2**15


def test_threads_follow_torch_and_telemetry_is_off(exports):
    extract, threads = etcdre.load(exports("copylc")), torch.get_num_threads()
    torch.set_num_threads(threads + 1)
    try:
        extract("Tom.")
    finally:
        torch.set_num_threads(threads)
    assert extract.model.encoder._sessions[threads + 1].get_session_options().intra_op_num_threads == threads + 1
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("model", MODELS)
def test_the_folder_holds_each_weight_once_and_the_licence_and_no_path(exports, model):
    folder = exports(model)
    in_torch = [name for file in folder.glob("*.safetensors") for name in load_file(file)]
    assert [name for name in in_torch if name.startswith("encoder.")] == ["encoder.word_embeddings.weight"]
    graph = (folder / "encoder.onnx").read_bytes()
    assert b"word_embeddings" not in graph and b"site-packages" not in graph
    assert "For tests only." in (folder / "README.md").read_text()


def test_any_other_way_to_open_or_save_it_fails_clearly(exports, tmp_path):
    folder = exports("etcdre")
    for open_ in (
        lambda: AutoModel.from_pretrained(folder, trust_remote_code=True),
        lambda: AutoProcessor.from_pretrained(folder, trust_remote_code=True),
        lambda: pipeline(TASK_NAMES["etcdre"], model=str(folder), trust_remote_code=True),
        lambda: load_model(folder),
        lambda: export_onnx(folder, tmp_path / "again"),
        lambda: export_onnx(etcdre.load(folder).model, tmp_path / "again"),
        lambda: etcdre.load(folder, device="cuda"),
        lambda: etcdre.load(folder).save_pretrained(tmp_path / "saved"),
    ):
        with pytest.raises((OSError, InputError), match="ONNX export"):
            open_()
    with pytest.raises(OSError, match=r"no file named model\.safetensors"):
        type(etcdre.load(folder).model).from_pretrained(folder)
    assert not list(tmp_path.glob("*/*"))


def test_without_the_extra_the_message_says_how_to_get_it(exports, tmp_path, monkeypatch):
    folder = exports("copylc")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for use in (lambda: etcdre.load(folder), lambda: export_onnx("copylc-mini", tmp_path)):
        with pytest.raises(InputError, match=r"needs onnxruntime: .* pip install '\.\[onnx\]'"):
            use()


@pytest.mark.parametrize("name", ["encoder.onnx", "head.safetensors", "tokenizer.json"])
@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_text("version https://git-lfs")]
)
def test_a_damaged_export_gets_one_line_that_names_it(exports, tmp_path, name, damage):
    folder = shutil.copytree(exports("copylc"), tmp_path / "export")
    damage(folder / name)
    with pytest.raises(InputError, match="cannot be loaded") as caught:
        etcdre.load(folder)
    assert str(caught.value).startswith(str(folder)) and "\n" not in str(caught.value)


def test_a_checkpoint_is_never_overwritten_and_a_bilstm_is_refused(tiny_checkpoints, tmp_path):
    with pytest.raises(InputError, match="new or empty folder"):
        export_onnx(tiny_checkpoints("copylc"), tiny_checkpoints("copylc"))
    with pytest.raises(InputError, match="has a BiLSTM"):
        export_onnx(tiny_model(), tmp_path)


def test_an_export_that_strays_is_refused_and_keeps_the_earlier_one(tiny_checkpoints, exports, tmp_path, monkeypatch):
    folder = shutil.copytree(exports("etcdre"), tmp_path / "export")
    monkeypatch.setitem(exporting.TOLERANCES, "int8", 0.0)
    with pytest.raises(InputError, match=r"states are off by .* export it in float32"):
        export_onnx(tiny_checkpoints("copylc"), folder)
    assert json.loads((folder / "config.json").read_text())["model_type"] == "etcdre"
    assert sorted(file.name for file in folder.iterdir()) == sorted(file.name for file in exports("etcdre").iterdir())
