"""Uses awkward bytes as paths and data, or checks that a JSON listing of that gives them back.

Usage: awkward_bytes.py [LISTING]
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

SAMPLES = [
    b'quote " and backslash \\ and \\n',
    b"new\nline\r\ttab",
    b"\x1b[31mescape\x1b]0;title\x07\x7f",
    "valid \u00e9 \u2028 \ufffd \U0001f600 \u009b".encode(),
    b"invalid \xff\xfe, overlong \xc0\xaf, surrogate \xed\xa0\x80, cut \xe2\x82",
    bytes(range(1, 256)).replace(b"/", b""),
]


def use() -> None:
    for sample in SAMPLES:
        descriptor = os.open(sample, os.O_RDWR | os.O_CREAT)
        os.pwrite(descriptor, b"\0" + sample, 0)
        os.preadv(descriptor, [bytearray(1), bytearray(300)], 0)
        os.close(descriptor)
    os.execvp("true", [b"true", *SAMPLES])


def bytes_of(holder: dict[str, Any], key: str) -> bytes:
    exact = holder.get(f"{key}_hex")
    return bytes.fromhex(exact) if exact else str(holder[key]).encode()


def check(listing: Path) -> None:
    # Decoding is strict, and so is the parser about control characters.
    lines = [json.loads(line.decode()) for line in listing.read_bytes().split(b"\n")[:-1]]

    def last(*names: str) -> list[dict[str, Any]]:
        return [line["args"] for line in lines if line.get("name") in names][-len(SAMPLES) :]

    opened = [line["args"] for line in lines if line.get("name") == "openat"]
    created = [call for call in opened if "O_CREAT" in call["flags"]]
    argv = last("execve")[-1]["argv"]
    words = [word if isinstance(word, dict) else {"text": word} for word in argv]
    assert [bytes_of(call, "path") for call in created] == SAMPLES
    assert [bytes_of(call, "buf") for call in last("pwrite64")] == [b"\0" + s for s in SAMPLES]
    assert [bytes_of(call["iov"][1], "iov_base") for call in last("preadv", "preadv2")] == SAMPLES
    assert [bytes_of(word, "text") for word in words[1:]] == SAMPLES


if len(sys.argv) > 1:
    check(Path(sys.argv[1]))
else:
    use()
