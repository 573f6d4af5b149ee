import codecs
import os

import pytest

from stepseal.storage.files import remove_tree
from stepseal.storage.text import decode_text, encode_after


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_text_is_read_and_appended_to_in_its_own_encoding(encoding, marked):
    start = "\ufeff" * marked + "a: é\r\n"
    data = codecs.encode(start, encoding)
    assert decode_text(data) == "a: é\n"
    assert data + encode_after(data, "b: ☃") == codecs.encode(start + "b: ☃", encoding)


def test_read_only_files_and_folders_are_removed(tmp_path):
    inner = tmp_path / "top" / "inner"
    inner.mkdir(parents=True)
    (inner / "file").write_text("x")
    (inner / "file").chmod(0o400)
    inner.chmod(0o500)
    remove_tree(tmp_path / "top")
    assert not (tmp_path / "top").exists()
    remove_tree(tmp_path / "top")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_removing_a_tree_follows_no_link(tmp_path):
    kept, top = tmp_path / "kept", tmp_path / "top"
    kept.mkdir()
    top.mkdir()
    (kept / "file").write_text("x")
    (top / "link").symlink_to(kept)
    remove_tree(top / "link")
    top.chmod(0o500)
    mode = kept.stat().st_mode
    remove_tree(top)
    assert not top.exists() and (kept / "file").exists() and kept.stat().st_mode == mode
