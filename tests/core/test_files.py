import codecs

import pytest

from bayestom import BayestomError, TooLargeError
from bayestom.core.files import atomic, check_free, read_text, write_text


@pytest.mark.parametrize(
    "text",
    ["é", "Zoë\r\nleft", "“5 €” – naïve", '<?xml encoding="koi8-r"?>ß', "a" * 9000 + "ñ"],
    ids=range(5),
)
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_text_reads_alike_in_each_encoding(text, mark, encoding, tmp_path):
    (path := tmp_path / "text").write_bytes(mark + text.encode(encoding))
    assert read_text(path, max_bytes=10**5) == text.replace("\r\n", "\n")


def test_a_large_or_binary_file_is_not_read(tmp_path):
    (path := tmp_path / "text").write_bytes(bytes(range(256)))
    with pytest.raises(BayestomError, match="binary"):
        read_text(path, max_bytes=1000)
    with pytest.raises(TooLargeError):
        read_text(path, max_bytes=255)


def test_a_failed_write_leaves_the_old_file_and_no_scrap(tmp_path):
    (path := tmp_path / "result.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_link_and_its_mode(mode, tmp_path):
    (target := tmp_path / "kept.csv").write_text("old")
    target.chmod(mode)
    (link := tmp_path / "latest.csv").symlink_to("kept.csv")
    write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new" and target.stat().st_mode & 0o777 == mode


def test_an_input_is_never_an_output(tmp_path):
    (log := tmp_path / "log.csv").touch()
    (tmp_path / "soft").symlink_to(log)
    (tmp_path / "hard").hardlink_to(log)
    for name in ("log.csv", "soft", "hard", "new/../log.csv"):
        with pytest.raises(BayestomError, match="it is the input"):
            check_free([tmp_path / name], overwrite=True, inputs=[None, "grid", log])
    check_free([tmp_path / "new.csv"], overwrite=False, inputs=[log])
