import io

import pytest

from etcdre.transcripts import read_documents


@pytest.fixture(scope="session")
def read():
    """A function from a file's content and name to its records."""

    def records(content, name="<stdin>", **options):
        data = content.encode() if isinstance(content, str) else content
        return [document.record for document in read_documents(io.BytesIO(data), name=name, **options)]

    return records


@pytest.fixture(scope="session")
def turns(read):
    """A function from a file's content and name to its one conversation, as (speaker, text, time) tuples."""

    def only_conversation(content, name="<stdin>"):
        (record,) = read(content, name)
        return [(turn["speaker"], turn["text"], turn.get("time")) for turn in record["turns"]]

    return only_conversation
