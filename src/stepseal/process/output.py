"""A child's output: kept within bounds, and searched in full as it goes by."""

import codecs
import locale
import os
import re
import threading
from collections.abc import Callable, Sequence

from stepseal.storage.text import encoding_of

_WINDOW = 4 << 20  # characters searched at a time
_REACH = 64 << 10  # a match up to this long is found even across two windows
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CONTROL_CODE = re.compile(r"[\x00\x1b]|\\(x1[bB]|033|u001[bB]|x00)")
# It changes no verdict, and makes the search of a long line take quadratic time.
_LEADING_ANYTHING = re.compile(r"^\^?\.\*\??(?![+?])")
# What Windows programs print. Where the locale is UTF-8, they may still run under Wine or WSL.
_CODE_PAGE = "cp1252" if locale.getencoding().lower() == "utf-8" else locale.getencoding()


def decode_output(data: bytes) -> str:
    """Output as text to show, with LF line ends. To judge it, use `Search`."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def plain(text: str) -> str:
    """Text as a terminal shows it: no colour codes, and no zeros between UTF-16's letters."""
    text = text.replace("\0", "")
    if "\r" in text:  # a last one stays, as its "\n" may be yet to come
        text = text.replace("\r\n", "\n")
        text = text[:-1].replace("\r", "\n") + text[-1:]
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text


class Ends:
    """The first quarter and the last three quarters of `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self._head_limit = limit // 4
        self._tail_limit = limit - self._head_limit
        self._head = bytearray()
        self._tail = bytearray()
        self._left_out = 0

    def feed(self, data: bytes) -> None:
        space = self._head_limit - len(self._head)
        self._head += data[:space]
        self._tail += data[space:]
        excess = max(0, len(self._tail) - self._tail_limit)
        del self._tail[:excess]
        self._left_out += excess

    def value(self) -> bytes:
        gap = f"\n[... {self._left_out:,} bytes left out ...]\n" if self._left_out else ""
        return bytes(self._head + gap.encode() + self._tail)


class Search:
    """Looks for regular expressions in a stream of any length. `^` and `$` match at each line."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.found: dict[str, str] = {}
        self._patterns = {
            pattern: re.compile(_LEADING_ANYTHING.sub("", pattern), re.MULTILINE)
            for pattern in patterns
        }
        self._readings: list[_Reading] = []

    def feed(self, data: bytes, final: bool = False) -> None:
        if len(self.found) == len(self._patterns):
            return
        self._readings = self._readings or self._ways_to_read(data)
        for reading in self._readings:
            reading.feed(data, final)

    def _ways_to_read(self, start: bytes) -> list["_Reading"]:
        # No encoding is chosen: all are searched, so that none can hide a forbidden word.
        encodings = dict.fromkeys(["utf-8-sig", encoding_of(start), _CODE_PAGE])
        encodings.pop("utf-8", None)
        readings = [_Reading(each, plain, self._patterns, self.found) for each in encodings]
        raw = {text: each for text, each in self._patterns.items() if _CONTROL_CODE.search(text)}
        if raw:
            readings.append(_Reading("utf-8", str, raw, self.found))
        return readings


class _Reading:
    def __init__(
        self,
        encoding: str,
        clean: Callable[[str], str],
        patterns: dict[str, re.Pattern[str]],
        found: dict[str, str],
    ) -> None:
        self._decode = codecs.getincrementaldecoder(encoding)("replace").decode
        self._clean, self._patterns, self._found = clean, patterns, found
        self._pieces: list[str] = []
        self._unsearched = 0
        self._start = 0  # the text before this was searched already, and is kept for look-behinds

    def feed(self, data: bytes, final: bool) -> None:
        self._pieces.append(self._decode(data, final))
        self._unsearched += len(data)
        if final or self._unsearched >= _WINDOW:
            self._search(final)

    def _search(self, final: bool) -> None:
        text = self._clean("".join(self._pieces))
        # A match near the end may depend on what follows, so it waits for the next window.
        final_up_to = len(text) + 1 if final else max(self._start, len(text) - _REACH)
        for typed, pattern in self._patterns.items():
            match = None if typed in self._found else pattern.search(text, self._start)
            if match and match.start() < final_up_to:
                self._found[typed] = _line_at(text, match.start())
        keep_from = max(0, final_up_to - _REACH)
        self._pieces, self._start, self._unsearched = [text[keep_from:]], final_up_to - keep_from, 0


def _line_at(text: str, place: int) -> str:
    before = text[max(0, place - 100) : place].rpartition("\n")[2]
    return (before + text[place : place + 200].partition("\n")[0]).strip()


class Pipe:
    """A pipe for a child to write to, emptied by a thread into `sink`.

    It ends at a mark that we write ourselves, and not at end-of-file, which a process beyond our
    reach could put off for ever. All that was written before the mark is delivered.
    """

    def __init__(self, sink: Callable[[bytes], None]) -> None:
        self._sink = sink
        self._read_end, self.write_end = os.pipe()
        self._mark = os.urandom(24)
        self._closing = False
        self._fault: Exception | None = None
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        while True:
            try:
                os.write(self.write_end, self._mark)
                break
            except BlockingIOError:  # Node makes the pipe non-blocking for all who share it
                self._thread.join(0.01)
        self._thread.join()
        os.close(self.write_end)
        os.close(self._read_end)
        if self._fault:
            raise self._fault

    def _drain(self) -> None:
        held = b""
        while True:
            data = held + os.read(self._read_end, 1 << 16)
            if self._closing:
                data, mark, _ = data.partition(self._mark)
                if mark:
                    return self._deliver(data)
                data, held = data[: -len(self._mark)], data[-len(self._mark) :]
            self._deliver(data)

    def _deliver(self, data: bytes) -> None:
        try:
            if data and not self._fault:
                self._sink(data)
        except Exception as fault:  # keep emptying the pipe, or the child would block
            self._fault = fault
