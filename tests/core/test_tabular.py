import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayestom import BayestomError, TooLargeError
from bayestom.core.tabular import TABLE_SUFFIXES, check_table_suffix, distinct_cells, read_table, write_table


def read(source, required=("step", "move"), max_bytes=10**6, **options):
    return read_table(
        source, required, (), lambda cell: str(cell).strip().lower(), max_bytes=max_bytes, **options
    )


def saved(tmp_path, text):
    (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("suffix", [*TABLE_SUFFIXES, ".CSV.GZ", ".XLSX", ".txt", ""])
def test_what_is_written_reads_back_the_same(suffix, tmp_path):
    texts = ["=1+1", "'=2", "'tis", "-a", 'say "a, b"\nthen\tgo', "007", "Zoë 王", "#N/A"]
    numbers = [*np.random.default_rng(0).random(5), 1e-300, -np.inf, np.nan]
    frame = pd.DataFrame({"step": np.arange(8) + 2**60, "move": texts, "=p": numbers, "ok": True})
    write_table(frame, tmp_path / f"out{suffix}")
    back = read(tmp_path / f"out{suffix}", keep_others=True)
    assert back.move.tolist() == texts and back.ok.tolist() == ["True"] * 8
    assert list(map(int, back.step)) == frame.step.tolist()
    np.testing.assert_array_equal([float(text or "nan") for text in back["=p"]], numbers)


def test_text_is_no_formula_in_a_workbook(tmp_path):
    write_table(pd.DataFrame({"move": ["=1+1"], "p": [0.5]}), tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (0.5, "n")]


def test_an_unknown_suffix_is_refused():
    assert check_table_suffix("p.NC", also=[".nc"]) == ".nc"
    with pytest.raises(BayestomError, match=r"Use \.csv"):
        check_table_suffix("p.parquet")


def test_a_workbook_with_notes_and_titles_keeps_its_row_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["Study 1"], [], [None, "Step", "Move"], [None, 1, "c"], [], [None, 2]):
        sheet.append(row)
    book.save(path := tmp_path / "log.xlsx")
    assert read(path).move.to_dict() == {4: "c", 5: "", 6: ""}
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(BayestomError, match="several sheets"):
        read(path)
    with pytest.raises(TooLargeError, match="unpacks"):
        read(path, max_bytes=path.stat().st_size)
    path.write_text("step,move")
    with pytest.raises(BayestomError, match="not an Excel workbook"):
        read(path)


def test_the_limit_applies_to_unpacked_text(tmp_path):
    (path := tmp_path / "log.csv.gz").write_bytes(gzip.compress(b"step,move\n" + b"1,c\n" * 10**4))
    with pytest.raises(TooLargeError):
        read(path, max_bytes=1000)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(BayestomError, match="cannot read"):
        read(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('step,move,note\n1,c,slow\n2,c,"\n3,d,fast\n4,d,"\n5,c,\n', "row 3: a quotation mark"),
        ('note,step,move\n",1,c\n",2,c\nx,3,d\n', "row 2: a quotation mark"),
        ('step;move;note\n1;c;"slow\n2;c;5" tall\n', "row 2: a quotation mark"),
        ('Title\nstep,move,note\n1,c,\n2,c,"left open', "row 4: a quotation mark"),
        ("step,move\n1,c\n2,5,d\n", "row 3: 3 cells, but the header has 2"),
        ("step,move\n1,c,,d\n", "row 2: 4 cells"),
        ("step,move,Move\n1,c,d\n", "the column move twice"),
    ],
    ids=range(7),
)
def test_no_row_is_lost_or_shifted_in_silence(text, complaint, tmp_path):
    with pytest.raises(BayestomError, match=complaint):
        read(saved(tmp_path, text))


def test_cells_of_several_lines_and_trailing_delimiters_are_read(tmp_path):
    text = 'step,move,note\n1,c,"slow,\nthen, oddly, fast, and\nso on"\n2,d,,,\n3,c,5" tall\n'
    assert read(saved(tmp_path, text)).move.to_dict() == {2: "c", 3: "d", 4: "c"}


def test_a_header_is_found_when_no_column_is_required(tmp_path):
    table = read(saved(tmp_path, "Study 1\n\nrt;note;note\n1,5;a;b\n"), required=(), keep_others=True)
    assert table.loc[4].to_dict() == {"rt": "1,5", "note": "a", "note.1": "b"}


def test_a_pasted_table_gives_cells_as_they_look(tmp_path):
    codes, texts = distinct_cells(read(saved(tmp_path, "```csv\nstep,move\n1,e\u0301\n2,\u00e9 \n```")).move)
    assert [texts[code] for code in codes] == ["\u00e9", "\u00e9"]


def test_a_frame_keeps_its_values_and_offers_its_index():
    frame = pd.DataFrame({"Step": [5, 6], "Move": [-1, 1], "tags": [[1], [2]]}).set_index("Step")
    table = read(frame, keep_others=True)
    assert table.to_dict("list") == {"step": [5, 6], "move": [-1, 1], "tags": ["[1]", "[2]"]}
    assert table.tags.dtype == "category" and list(read(frame)) == ["step", "move"]


@settings(max_examples=30)
@given(st.lists(st.text("ab,;'\"=\n-", max_size=5), min_size=1, max_size=4))
def test_any_text_survives_a_csv_file(tmp_path_factory, notes):
    path = tmp_path_factory.getbasetemp() / "notes.csv"
    write_table(pd.DataFrame({"step": range(len(notes)), "trial": 1, "move": notes}), path)
    assert read(path).move.tolist() == notes
