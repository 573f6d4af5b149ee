import random
import re

import pytest

from stepseal.process import output
from stepseal.process.output import Search, decode_output


def found(patterns, *pieces):
    search = Search(patterns)
    for piece in pieces:
        search.feed(piece)
    search.feed(b"", final=True)
    return set(search.found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_line_is_seen_in_any_encoding(encoding):
    data = "Échec: SCRIPT ERROR\r\nnext\r\n".encode(encoding)
    assert found(["^Échec: SCRIPT ERROR$", "absent"], data) == {"^Échec: SCRIPT ERROR$"}


@pytest.mark.parametrize(
    "data",
    [
        b"\x1b[1;31mSCRIPT\x1b[0m ERROR\n",
        b"a\0\nSCRIPT ERROR\n",
        b"\xff\xfe\xfd\nSCRIPT ERROR",
        b"plain\n" + "SCRIPT ERROR\r\n".encode("utf-16-le"),
        b"10%\rSCRIPT ERROR\n",
    ],
)
def test_colours_zeros_and_stray_bytes_hide_nothing(data):
    assert found(["^SCRIPT ERROR$"], data)
    assert found(["^SCRIPT ERROR$"], *(data[i : i + 1] for i in range(len(data))))
    assert "ERROR" in output.plain(decode_output(data))


def test_a_leading_wildcard_does_not_stall_on_one_long_line():
    assert found([".*ERROR.*", "^.*DONE"], b"." * 3_000_000 + b"\nDONE") == {"^.*DONE"}


def test_a_pattern_may_name_a_colour_code():
    assert found([r"\x1b\[31m"], b"\x1b[31mred")
    assert not found([r"\x1b\[31m"], b"red")


def test_windows_give_what_one_search_of_the_whole_would(monkeypatch):
    monkeypatch.setattr(output, "_WINDOW", 16)
    monkeypatch.setattr(output, "_REACH", 8)
    patterns = ["^abc$", r"\Aab", r"bc\Z", "abc(?!a)", "(?<!c)cab", r"a\nb\nc", "^$", "éé"]
    patterns += [".*aaa", "^.*?bbb|ccc"]
    draw = random.Random(1)
    for _ in range(400):
        text = "".join(draw.choices("abc\né", k=draw.randrange(90)))
        data, size = text.replace("\n", "\r\n").encode(), draw.randrange(1, 20)
        pieces = [data[i : i + size] for i in range(0, len(data), size)]
        expected = {each for each in patterns if re.search(each, text, re.MULTILINE)}
        assert found(patterns, *pieces) == expected, text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_pattern_means_letters_and_not_bytes(encoding):
    patterns = ["(?i)échec", r"^\w+: 3$"]
    assert found(patterns, "ÉCHEC: 3\n".encode(encoding)) == set(patterns)
    assert not found(patterns, "RÉUSSI: 4\n".encode(encoding))
