import csv
import io
import os
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from garrison.base.errors import UserError
from garrison.classify.tables import open_table

CLEAN = 'id,text\n1,"Hello, world"\n2,"Two\nlines; a ""quote"""\n3,Grüße\n'
ROWS = [["1", "Hello, world"], ["2", 'Two\nlines; a "quote"'], ["3", "Grüße"]]
JSON_LINES = (
    '{"id": 1, "text": "Hello, world"}\n\n{"Text": "Two\\nlines; a \\"quote\\"", "id": 2}\n{"id": 3, "text": "Grüße"}'
)


def read(data, name="items.csv", wanted=("text",), encoding=None):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    table = open_table(Path(name), wanted, encoding)
    return [column.lower() for column in table.columns], [row.cells for row in table.rows()]


def saved(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "two boms": "\ufeff\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "semicolons": 'id;text\n1;Hello, world\n2;"Two\nlines; a ""quote"""\n3;Grüße\n',
    "excel's unicode text": saved([["id", "text"], *ROWS], delimiter="\t").encode("utf-16"),
    "bars": saved([["id", "text"], *ROWS], delimiter="|"),
    "excel's hint": "sep=;\n" + saved([["id", "text"], *ROWS], delimiter=";"),
    "all quoted": saved([["id", "text"], *ROWS], quoting=csv.QUOTE_ALL),
    "header case and spaces": CLEAN.replace("id,text", "ID, Text "),
    "spaces after commas": CLEAN.replace(",t", ", t").replace(',"', ', "').replace(",G", ", G"),
    "title": 'Tickets of "May; June, and more\n\n' + CLEAN,
    "title with a date": "Exported,2026-03-01\n" + CLEAN,
    "padded title": "Tickets,\n,\n" + CLEAN,
    "empty rows": CLEAN.replace("3,", ",\n\n  \n3,") + ",\n,\n",
    "padded columns": saved([["", *row, "", ""] for row in [["id", "text"], *ROWS]]),
    "two files joined": CLEAN.replace("3,", "\ufeffid,text\n3,"),
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "dos end": CLEAN + "\x1a",
    "json lines": JSON_LINES,
    "json lines from powershell": JSON_LINES.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(way):
    assert read(SAVED[way]) == (["id", "text"], ROWS)


@given(
    rows=st.lists(st.lists(st.text(" ,;|\t\n\"'aé", max_size=6).map("x{}".format), min_size=2, max_size=2), max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_cells_come_back_as_they_were_written(rows, separator, encoding):
    # Tabs and line ends inside one row of a TSV file can be ambiguous.
    assume(separator != "\t" or not any("\t" in cell and "\n" in "".join(row) for row in rows for cell in row))
    assert read(saved([["text", "note"], *rows], delimiter=separator).encode(encoding))[1] == rows


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ('text\nHello, world; again\n"Quoted, too"\ntext\n', [["Hello, world; again"], ["Quoted, too"], ["text"]]),
        ('id\ttext\n1\t"Why" he asked\n2\t5" of rain\n', [["1", '"Why" he asked'], ["2", '5" of rain']]),
        ("text,note\nalone\n,no text\n", [["alone", ""], ["", "no text"]]),
        ('id\ttext\n1\t "Big\n2\tOf 27"\n', [["1", ' "Big'], ["2", 'Of 27"']]),
        ('text,"Customer\nname"\none,Ann\n', [["one", "Ann"]]),
        ('"Customer\nname",text\nAnn,one\n', [["Ann", "one"]]),
        ("text,,\none,,kept\n", [["one", "kept"]]),
        ('{"text": 7, "tags": ["a"]}\n{"text": null, "on": true}', [["7", '["a"]', ""], ["", "", "true"]]),
        ('{"text": "half \\ud83d"}', [["half ?"]]),
    ],
)
def test_forms_with_one_meaning(data, rows):
    assert read(data)[1] == rows


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        ("id,body\n1,Hello\n", "no `text` column. Its line 1 is `id,body`.*--text-column"),
        ("text,Text\na,b\n", "2 columns named `text`"),
        ("id,text\n1,fine\n2,Hello, world\n", "line 3, has 3 cells, and the header has 2.*comma in double quotes"),
        ('id,text\n1,"a\nb"\n2,"never closed\n3,swallowed\n', "line 4, has a double quote that is not closed"),
        ('id\ttext\n1\t"a\nb\n', "line 2, has a double quote"),
        ("Text\nid,text\n1,a\n", "both line 1 and line 2 could be the header"),
        ("Text,,\n,,\nid,text,x\n1,a,b\n", "both line 1 and line 3 could be the header"),
        ("id,type,body\n1,text,It crashes\n2,image,a.png\n", "both line 1 and line 2 could be the header"),
        ('id\ttext\n1\t"Big\n2\tb\n3\tOf 27"\n', "line 2, has a double quote that either opens a cell"),
        ("text,a;text\n1,2\n", "split by commas or by semicolons"),
        (CLEAN.encode("cp1252"), "line 5, is not UTF-8 text.*--encoding cp1252"),
        (CLEAN.encode("utf-16-le"), "UTF-16 without a byte order mark"),
        (CLEAN.encode("utf-16")[:-1], "is not UTF-16 text"),
        (b"PK\x03\x04 and so on", "is a workbook"),
        ('{"text": "a"}\n{"text": "b"\n', "line 2, is not one whole JSON object"),
        ('{"text": "a"}\n[1]\n', "line 2, is not one whole JSON object"),
        ('{"text": "a", "TEXT": "b"}', "differ only in case"),
        ('{"body": "a"}', "no `text` column. It has `body`"),
        pytest.param('{"text": ' + "[" * 100_000, "not one whole JSON object", id="deep"),
        pytest.param("text\n" + "x" * 1_000_001, "line 2, is over 1,000,000 characters", id="long line"),
        pytest.param('text\n"' + "x\n" * 600_000, "line 2, has a quote that is never closed", id="long cell"),
        pytest.param("text" + ",a" * 1_000, "over 1,000 columns", id="wide"),
    ],
)
def test_an_ambiguous_or_broken_file_is_refused_with_its_cause(data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_a_named_encoding_is_used_and_a_wrong_name_is_refused():
    assert read(CLEAN.encode("cp1252"), encoding="cp1252")[1] == ROWS
    assert read(CLEAN.encode("utf-16-le"), encoding="utf-16-le")[1] == ROWS
    with pytest.raises(UserError, match="`base64` is not a text encoding"):
        read(CLEAN, encoding="base64")


def test_a_json_array_is_told_from_json_lines():
    with pytest.raises(UserError, match="jq -c"):
        read('[\n  {"text": "a"}\n]', "items.json")


def test_a_title_that_is_left_out_is_mentioned(home):
    (home / "a.csv").write_text("May\n\n" + CLEAN)
    (home / "b.csv").write_text("sep=,\n\n" + CLEAN)
    assert "header is on line 3" in open_table(home / "a.csv", ["text"]).notes[0]
    assert not open_table(home / "b.csv", ["text"]).notes


def test_a_folder_gives_its_text_files_in_order_and_names_what_it_leaves_out(home):
    files = {
        "b.txt": "Second\r\nline\r\n".encode("utf-16"),
        "a.md": b"\xef\xbb\xbfFirst",
        "deep/c": b"",
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0",
        ".DS_Store": b"\0\0",
        "Thumbs.db": b"x",
        ".git/config": b"x",
    }
    for name, data in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(data)
    os.mkfifo(home / "pipe")
    (home / "linked").symlink_to("deep")
    table = open_table(home, ["text"])
    assert [row.cells for row in table.rows()] == [["a.md", "First"], ["b.txt", "Second\nline"], ["deep/c", ""]]
    assert table.notes[0].endswith("left out: `linked`, `photo.png`, `pipe`.")


def test_what_is_no_file_is_refused(home):
    os.mkfifo(home / "pipe")
    (home / "empty").mkdir()
    for name, message in {"pipe": "read twice", "missing": "No such file", "empty": "has no text file"}.items():
        with pytest.raises(UserError, match=message):
            open_table(home / name, ["text"])
