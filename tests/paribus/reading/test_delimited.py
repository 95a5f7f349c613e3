import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from paribus.explain_core.utils.errors import ParibusError
from paribus.reading import read_table

HEADER = "city,age,income,member\n"
ROWS = "Zürich,34,1234.5,True\nSão Paulo,51,980.25,False\nKöln,28,,True\nParis,45,20500.75,False\n"
CLEAN = HEADER + ROWS


def zipped(content, *more):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("table.csv", "__MACOSX/._table.csv", *more):
            archive.writestr(name, content)
    return file.getvalue()


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("Köln", "\n   \n,,,\n , , , \nKöln") + ",,,\n\n",
    "space-only cell": CLEAN.replace(",,", ",  ,"),
    "title": "Members, 2024\n\n" + CLEAN,
    "title without a gap": "Members\n" + CLEAN,
    "padded title": "Members,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nBy,someone\nRows,4,all\n\n" + CLEAN,
    "group names": "Who,,What,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": "```csv\n" + CLEAN + "```\n",
    "repeated header": CLEAN.replace("Köln", HEADER + "Köln"),
    "separator after every line": CLEAN.replace("\n", ",\n"),
    "separator after the header": HEADER.replace("\n", ",\n") + ROWS,
    "separator after the rows": HEADER + ROWS.replace("\n", ",\n"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-32")},
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode("cp1252")),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped(CLEAN),
}


@pytest.mark.parametrize("variant", SAME_AS_CLEAN)
def test_a_file_as_people_save_it_gives_what_pandas_gives_for_the_clean_one(read, variant):
    assert_frame_equal(read(SAME_AS_CLEAN[variant]), pd.read_csv(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    "content",
    [
        ",a,a,a.1, b ,\n0,1,2,3,4,5\n1,1,2,3,4,5\n",
        ",x\nfoo,bar\nbaz,qux\nam,pm\n",
        "label,message,,,\nham,hi,,,\nspam,buy,it,right,now\nham,ok,,,x\nham,so,,,\nham,no,,,\n",
        "country,2020,2021\nPeru,1,2\nChad,3,4\n",
        "0,1,2\n5,6,7\n8,9,10\n",
        "x\n1\n2\n",
        "remark\nfine\nlate; again\nfine\nok\n",
        "a,b\n1,x;y;z\n2,u;v;w\n",
        '"two\nlines",b\n1,"x\r\ny"\n2,"say ""hi"""\n3,5" pipe\n4,"Big" Joe\n',
        "flag,n\nTRUE,1\n,2\nfalse,3\n",
        "a,b,c\n 1,+2,1e3\n-3 ,4,-inf\n",
        "level,n\n Private,1\n ?,2\nPrivate ,3\n",
        "a,b\n1,\n2,\n",
        "version,score,hex,month\n1.2.10,3-2-11,0x1F,2024-01\n2.1.11,1-1-10,0x20,2024-02\n",
        'x,answers\n0.5,"1,2"\n1.5,3\n',
        "cover,n\nTotal,1\nPart,2\nTotal,3\n",
    ],
)
def test_a_clean_file_is_read_as_pandas_reads_it(content):
    assert_frame_equal(read_table(io.BytesIO(content.encode())), pd.read_csv(io.StringIO(content)))


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    words=st.lists(st.text('ab é,;\t"\n\r|', max_size=8).map("w{}".format), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
)
def test_any_text_survives_being_written_and_read(read, words, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("n", "word"), *enumerate(words)])
    assert read(file.getvalue()).to_dict("list") == {"n": list(range(len(words))), "word": words}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 fields"),
        ("a,b,c\n1,2,3\n4,5,6,\n6,7,8\n", "Line 3 has 4 fields"),
        ("a,b,c\n1,2,3,4\n5,6,7,8\n", "Line 2 has 4 fields"),
        ("a,b\nx,y,z\nu,v,w\nr,s,t\n", "Line 2 has 3 fields"),
        ("a,b,c\n1,2\n3,4\n", "Line 2 has 2 fields"),
        ("price\n1,5\n2,5\n3,5\n", "Line 2 has 2 fields"),
        ('a,b\n1,"x\ny\nz"\n\n2\n', "Line 6 has 1 field,"),
        ("Title\r\n\r\na;b;c\r\n" + "1;2;3\r\n" * 200 + "1;2\r\n", "Line 204 has 2 fields"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 opens a quote"),
        ('a,b\n"x\r\ny\rz",1\n"u\n",2\nTotal,3\n', "Line 7, 'Total'"),
        ('a,b\n1,x\n2,"y', "Line 3 opens a quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,w\n', "Line 2 opens a quote"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no rows"),
        (zipped(CLEAN, "other.csv"), "'table.csv', 'other.csv'"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or incomplete"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "neither a table in a known format"),
    ],
    # Archives hold the time at which they were made, and every worker must give a test the same name.
    ids=lambda value: "bytes" if isinstance(value, bytes) else repr(value)[:30],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(ParibusError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (HEADER + ",years,EUR,\n" + ROWS, 2),
        (HEADER + ",,(EUR),\n" + ROWS, 2),
        (HEADER + ",-,-,\n" + ROWS, 2),
        (CLEAN + "Total,100,20000.5,\n", 6),
        (CLEAN + "Source: our own records\n", 6),
    ],
)
def test_a_line_that_is_not_data_is_named_and_can_be_skipped(read, content, line):
    with pytest.raises(ParibusError, match=f"--skip {line}"):
        read(content)
    assert_frame_equal(read(content, skip=[line]), read(CLEAN))


@pytest.mark.parametrize("word", ["é", "Größe ½", "°C", "Besançon – œuvre", "Åre", "£", "ñ"])
def test_short_western_files_are_not_misread(read, word):
    assert read(f"a,b\n{word},1\n".encode("cp1252"))["a"].tolist() == [word]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_the_only_accent_may_come_late(encoding):
    content = "word,n\n" + f"{'x' * 1000},1\n" * 1200 + "café,2\n"
    assert read_table(io.BytesIO(content.encode(encoding)), on_note=id)["word"].iloc[-1] == "café"


def test_an_encoding_that_cannot_be_told_is_asked_for(read):
    content = "city,n\nRome,1\n".encode("utf-16-le")
    with pytest.raises(ParibusError, match="--encoding"):
        read(content)
    assert read(content, encoding="utf-16-le")["city"].tolist() == ["Rome"]


@pytest.mark.parametrize(("content", "separator"), [("a b\n1 2\n", " "), ("a\tb\n1\t2\n", "tab")])
def test_a_separator_can_be_given(read, content, separator):
    assert read(content, separator=separator).to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["Plzeň", "České Budějovice", "Přerov", "Třebíč", "Děčín"], "cp1250"),
        (["Łódź", "Kraków", "Gdańsk"], "cp1250"),
        (["Győr", "Pécs", "Hódmezővásárhely"], "cp1250"),
        (["İstanbul", "Şanlıurfa", "Muğla"], "cp1254"),
        (["Świętokrzyskie", "Śląskie", "Łódzkie"], "iso-8859-2"),
        (["Αθήνα", "Θεσσαλονίκη"], "cp1253"),
        (["서울특별시", "부산광역시"], "cp949"),
        (["Москва"], "cp1251"),
        (["東京"], "cp932"),
        (["Müller", "Schäfer", "Weiß"], "cp1252"),
    ],
)
def test_an_encoding_other_than_utf_8_is_found_and_named(read, notes, words, encoding):
    content = ("city,n\n" + "".join(f"{word},1\n" for word in words) * 200).encode(encoding)
    assert read(content, rows=999, encoding=encoding)["city"].tolist() == words * 200
    assert not notes
    assert read(content, rows=999)["city"].tolist() == words * 200
    assert encoding[-4:].lstrip("p") in notes[0].text and words[0] in notes[0].text
