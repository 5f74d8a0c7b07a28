"""What a user does with a checkpoint, run as a process of its own by test_hub.py. It writes results.json.

python hub_user.py offline|hub '{"etcdre": FOLDER, "copylc": FOLDER}'
"""

import json
import sys
from pathlib import Path

from tiny_runs import INPUTS, TASK_NAMES
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments, pipeline

# As if only torch and transformers were installed.
ABSENT = ("etcdre", "bs4", "evaluate", "spacy")


def remote_pipeline(model_type, name):
    return pipeline(TASK_NAMES[model_type], model=name, trust_remote_code=True, device="cpu")


def result(extract, model_type):
    return extract(INPUTS[model_type], threshold=0.0)


def offline(model_type, folder):
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    extract = remote_pipeline(model_type, folder)
    model.save_pretrained(f"{model_type}-model")
    extract.save_pretrained(f"{model_type}-pipeline")
    processor.save_pretrained(f"{model_type}-processor")
    return {
        "modules": [type(loaded).__module__ for loaded in (model, processor, extract)],
        "processor alone": AutoProcessor.from_pretrained(
            f"{model_type}-processor", trust_remote_code=True
        ).config.relations,
        "folder": result(extract, model_type),
        **{
            way: result(remote_pipeline(model_type, f"{model_type}-{way}"), model_type) for way in ("model", "pipeline")
        },
    }


def push_as_remote_code(model_type, folder):
    repo = f"me/{model_type}"
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    model.push_to_hub(f"{repo}-model")
    model.push_to_hub(f"{repo}-model", max_shard_size="50KB")
    model.processor.push_to_hub(f"{repo}-model")
    model.save_pretrained(f"{model_type}-saved", push_to_hub=True, repo_id=f"{repo}-saved")
    remote_pipeline(model_type, folder).push_to_hub(f"{repo}-pipeline")
    arguments = TrainingArguments(f"{model_type}-trainer", hub_model_id=f"{repo}-trainer", use_cpu=True)
    Trainer(model=model, args=arguments).push_to_hub()

    downloaded = remote_pipeline(model_type, f"{repo}-model")
    downloaded.model.save_pretrained(f"{model_type}-downloaded")
    return {
        "model": result(downloaded, model_type),
        "downloaded": result(remote_pipeline(model_type, f"{model_type}-downloaded"), model_type),
    }


def push_with_package(model_type, folder):
    import etcdre
    from etcdre.publishing import push_checkpoint

    address = push_checkpoint(folder, f"me/{model_type}-command", private=True)
    try:
        etcdre.load("me/absent")
    except etcdre.InputError as error:
        refusal = str(error)
    ways = ("command", "saved", "pipeline", "trainer")
    loaded = {way: result(etcdre.load(f"me/{model_type}-{way}", device="cpu"), model_type) for way in ways}
    return {"address": address, "refusal": refusal, **loaded}


def main(mode, folders):
    sys.modules.update(dict.fromkeys(ABSENT))
    first = offline if mode == "offline" else push_as_remote_code
    results = {model_type: first(model_type, folder) for model_type, folder in folders.items()}
    if mode == "hub":
        for name in ABSENT:
            del sys.modules[name]
        for model_type, folder in folders.items():
            results[model_type] |= push_with_package(model_type, folder)
    Path("results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
