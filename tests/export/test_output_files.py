import os
import stat

import pytest

from etcdre import InputError
from etcdre.export import atomic_output

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


def put(path, text="new"):
    with atomic_output(path) as stream:
        stream.write(text)


def test_nothing_appears_until_the_block_ends(tmp_path):
    path = tmp_path / ("long" * 60)
    with atomic_output(path) as stream:
        stream.write("Zoë\n")
        stream.flush()
        assert not path.exists()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == ["Zoë\n".encode()]


def test_an_interrupt_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "a") as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "cause"), [("missing/a.csv", "its folder does not exist"), (".", "")])
def test_a_path_that_cannot_be_written_is_refused_before_the_work(tmp_path, name, cause):
    with pytest.raises(InputError, match=f"cannot be written: {cause}"), atomic_output(tmp_path / name):
        pytest.fail("the block ran")


@posix
def test_permissions_are_the_usual_ones_or_the_earlier_file_s(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "private").touch(mode=0o600)
    put(tmp_path / "new")
    put(tmp_path / "private")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


@posix
def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("target")
    for text in ("created", "replaced"):
        put(tmp_path / "link", text)
        assert (tmp_path / "link").is_symlink()
        assert (tmp_path / "target").read_text() == text


@posix
def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="cannot be written"):
        put(tmp_path / "loop")


@posix
def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        put(tmp_path / "pipe")
        assert reader.read() == "new"
    assert (tmp_path / "pipe").is_fifo()


@posix
def test_standard_output_is_continued_even_where_it_is_a_file(capfd):
    os.write(1, b"before ")
    put("/dev/stdout")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before new after"
