import io
import os

import pytest

from lindley_sym import files
from lindley_sym.errors import InputError
from lindley_sym.files import protecting_inputs, read_lines, read_text, reserve_output, write_whole

WESTERN = ["é", "x\n1\n", "ÅÄÖ,x\n1,2", "x²\n1\n", "§¶†‡•…‰ \n" * 5, "p = .049 – “so” ±2 °C µg"]
OTHER = ["θ₀ ≤ χ²(1) − 中文 😀", "∑∫√∞≈≤≥" * 30, "Привет,мир\n1,2"]


def decoded(content):
    return read_text(io.BytesIO(content), 10**6)


@pytest.mark.parametrize("text", WESTERN + OTHER)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_with_a_byte_order_mark(text, encoding):
    assert decoded(f"\ufeff{text}".encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [*((text, "cp1252") for text in WESTERN), *((text, "utf-8") for text in WESTERN + OTHER)],
)
def test_short_files_without_a_mark(text, encoding):
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("before", [2**16 - 2, 2**16 - 1, 2**16, 200_000])
def test_the_first_accent_may_come_anywhere(encoding, before):
    text = "1" * before + "€é\n2\n"
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("start", range(8, 16))
def test_a_long_file_has_the_encoding_of_its_start(monkeypatch, encoding, start):
    monkeypatch.setattr(files, "_START_BYTES", start + 20)
    text = "\ufeff" * encoding.startswith("utf-16") + "€é€,é\n" * 20
    assert "".join(read_lines(io.BytesIO(text.encode(encoding)))) == text.removeprefix("\ufeff")


def test_line_endings():
    assert decoded(b"a\r\nb\rc\n") == "a\nb\nc\n"
    lines = ["1" * (2**16 - 1) + "\r\n", "2\r", "3"]
    assert list(read_lines(io.BytesIO("".join(lines).encode()))) == lines


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"PK\3\4\0\0", "not text"), (b"\x81\x8d", "not text"), (b"1" * (10**6 + 1), "larger than")],
    ids=["workbook", "undefined bytes", "large"],
)
def test_what_cannot_be_read_is_named(content, message):
    with pytest.raises(InputError, match=message):
        decoded(content)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_is_not_both_read_and_written(tmp_path, link):
    (data := tmp_path / "data").write_text("1")
    link(data, other := tmp_path / "other")
    with protecting_inputs(), pytest.raises(InputError, match="overwrite"):
        write_whole(other, read_text(data, 10) + "2")
    with protecting_inputs(), pytest.raises(InputError, match="overwrite"):
        reserve_output(other)
        read_text(data, 10)
    assert data.read_text() == "1"
    write_whole(data, "2")
    assert data.read_text() == "2"
