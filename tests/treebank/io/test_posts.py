import json
import random
import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.models.tokenizer.ends.divider import BY_RULES
from workbench.treebank.io.posts import reading, records
from workbench.treebank.io.posts.columns import Columns
from workbench.treebank.io.posts.layouts import Layout
from workbench.treebank.io.posts.reading import column_names
from workbench.treebank.text.sentences import split_sentences

POSTS = ["ہاں، ٹھیک ہے", 'a, "b"; c']


def whole_posts(path, layout=None, column=None, encoding="utf-8", comments=None):
    faults = []
    columns, divide = Columns(column, comments), BY_RULES.sentences
    posts = list(reading.read_posts(path, layout, columns, encoding, faults, divide=divide))
    if faults:
        raise FileFaults(faults)
    return posts


def read_posts(*arguments, **options):
    return [post.text for post in whole_posts(*arguments, **options)]


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", '\ufeffہاں، ٹھیک ہے \r\n\r\n\u200f\r\na, "b"; c'),
        ("a.txt", 'ہاں، ٹھیک ہے\ra, "b"; c\r'),
        ("a.csv", 'id,text\n1,ہاں، ٹھیک ہے\n2,"a, ""b""; c"\n'),
        ("a.CSV", 'sep=;\r\nTweets;\r\n\r\nID; Text \r\n1;ہاں، ٹھیک ہے\r\n;\r\n2;"a, ""b""; c"'),
        ("a.csv", 'tweet\nہاں، ٹھیک ہے\ntweet\n"a, ""b""; c"\n'),
        ("a.tsv", 'text\tid\nہاں، ٹھیک ہے\t1\n"a, ""b""; c"\t2\n'),
        ("a.tsv", 'text\tid\nہاں، ٹھیک ہے\t1\na, "b"; c\t2\n'),
        ("a.tsv", 'id;text\n1;ہاں، ٹھیک ہے\n2;"a, ""b""; c"\n'),
        ("a.txt", 'id\ttext\r\n1\tہاں، ٹھیک ہے\r\n2\t"a, ""b""; c"\r\n'),
        ("a.txt", 'id,text\n1,ہاں، ٹھیک ہے\n2,"a, ""b""; c"\n'),
        ("a.txt", json.dumps([{"text": text} for text in POSTS], indent=1)),
        ("a.json", json.dumps(POSTS)),
        ("a.json", json.dumps({"statuses": [{"full_text": text} for text in POSTS]}, indent=1)),
        ("a.json", "".join(json.dumps({"data": [{"text": text}]}, indent=1) for text in POSTS)),
        (
            "a.js",
            "window.YTD.tweets.part0 = " + json.dumps([{"tweet": {"text": t}} for t in POSTS]),
        ),
        (
            "a.jsonl",
            "\n".join(f'{{"limit": {{}}}}\n{json.dumps({"data": {"text": t}})}' for t in POSTS),
        ),
        ("a.jsonl", '{"text": "ہاں، ٹھیک ہے"}\n\n{"text": null}\n{"Text": "a, \\"b\\"; c"}'),
    ],
)
def test_files_as_users_save_them(saved, name, text):
    assert list(read_posts(saved(name, text))) == POSTS


def test_a_post_may_hold_a_line_break(saved):
    assert list(read_posts(saved("a.csv", 'id,text\n1,"a\n\nb"\n2,c\n'))) == ["a\n\nb", "c"]


def test_a_quote_in_a_plain_tsv_swallows_no_rows(saved):
    path = saved("a.tsv", 'id\ttext\n1\t"so it begins\n2\t"Hi" she said\n')
    assert list(read_posts(path)) == ['"so it begins', '"Hi" she said']


def test_a_column_is_chosen_by_name_or_number(saved):
    path = saved("a.csv", "user,متن\nx,one\n")
    assert column_names(path) == ["user", "متن", "1", "2"]
    assert list(read_posts(path, column="متن")) == ["one"]
    assert list(read_posts(path, column="2")) == ["متن", "one"]
    assert read_posts(saved("a.csv", "1,a\n2,b\n3,c"), column="2") == ["a", "b", "c"]
    path = saved("a.jsonl", '{"id": 1, "user": "x", "data": {"body": "one"}}')
    assert set(column_names(path)) == {"id", "user", "data.body"}
    assert list(read_posts(path, column="data.body")) == ["one"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "user,body\nx,one\n", "line 1: choose the column.*'user', 'body'"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: expected 2 cells, found 3"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted cell"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: this is not JSON"),
        ("a.jsonl", "[" * 50_000, "line 1: this is not JSON"),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb\n3\tc"\n', "line 2: a quoted cell"),
        ("a.csv", 'id,text\n1,"a\n2,b"\n', "line 2: a quoted cell"),
        ("a.csv", "id,text\n1,fine\n2,@sana ??? ???? ??\n", "line 3: its letters have been"),
        ("a.csv", "id,text\n1,#NAME?\n", "line 2: the spreadsheet took"),
        ("a.txt", "17\tone two\n18\tthree\n", "line 1: choose the column"),
        ("a.json", '[\n{"text": "a"},\n\n{"body": "b"}\n]', "line 4: choose the column"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}', "line 3: .*cut short"),
        ("a.json", '[["17", "a"]]', "line 1: expected a JSON object"),
        ("a.jsonl", '{"body": "a"}', "line 1: choose the column.*'body'"),
    ],
)
def test_faults_name_their_line(saved, name, text, message):
    with pytest.raises(FileFaults, match=message):
        list(read_posts(saved(name, text)))


def test_lines_have_no_columns(saved):
    with pytest.raises(WorkbenchError, match="have columns"):
        list(read_posts(saved("a.txt", "one"), column="text"))


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16-le"])
def test_another_encoding_is_asked_for_and_not_guessed(saved, encoding):
    path = saved("a.txt", "ok سلام\n", encoding)
    with pytest.raises(WrongEncoding, match="line 1"):
        list(read_posts(path))
    assert list(read_posts(path, encoding=encoding)) == ["ok سلام"]


@pytest.mark.parametrize(
    "marked",
    [
        "وہ آیا۔¦ کیوں؟¦پتا نہیں۔۔۔ 😂¦ اچھا",
        'Dr. J. Khan paid 3.50 at example.org.¦ "Really?"¦ Yes, e.g. Monday... and then.',
        "你好。¦再见！",
        "اس نے بی۔اے کیا۔¦ وہ پی۔آئی۔اے میں ہے۔¦ چائے پی۔¦ جی ہاں۔¦ ن۔م۔راشد اور ایم۔ اے۔ جناح",
    ],
)
def test_sentences(marked):
    assert split_sentences(marked.replace("¦", "")) == [s.strip() for s in marked.split("¦")]


def test_paragraphs_join_their_lines(saved):
    path = saved("a.txt", "A title\n\nIt was\nlate. We left.\n")
    assert list(read_posts(path, Layout.PARAGRAPHS)) == ["A title", "It was late.", "We left."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(saved, encoding):
    chance = random.Random(0)
    posts = ["".join(chance.choices("aآ😂ਊ", k=chance.randint(1, 900))) for _ in range(300)]
    path = saved("a.txt", "\ufeff" + "\r\n".join(posts), encoding)
    assert read_posts(path) == read_posts(path, encoding="cp1252") == posts


def test_a_bad_byte_is_found_on_its_line(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("آج\n".encode() * 30_000 + b"\xff")
    with pytest.raises(WrongEncoding, match="line 30001:"):
        read_posts(path)


def test_what_only_resembles_another_format_is_text(saved):
    posts = ["<user> BMW &amp; co", "what ?? ?? ??", "\\o/ yes", *["text, please"] * 20]
    assert read_posts(saved("a.txt", "\n".join(posts))) == posts
    assert read_posts(saved("a.csv", 'id,text\n1,"so\nwell, yes"')) == ["so\nwell, yes"]


WHOLE = "tea &amp; cake &lt;3 http://a.b/?c&copy=1"
RETWEET = {"text": "RT @sana: tea &amp;…", "referenced_tweets": [{"type": "retweeted", "id": "5"}]}


@pytest.mark.parametrize(
    ("record", "opening"),
    [
        ({"text": "tea…", "extended_tweet": {"full_text": WHOLE}}, ""),
        ({"data": {"text": "tea…", "note_tweet": {"text": WHOLE}}}, ""),
        ({"text": WHOLE, "quoted_status": {"text": "other"}}, ""),
        (RETWEET | {"retweeted_status": {}, "text": WHOLE}, ""),
        ({"data": [RETWEET], "includes": {"tweets": [{"id": "5", "text": WHOLE}]}}, "RT @sana: "),
        (
            {
                "full_text": "RT @sana: tea…",
                "retweeted_status": {"text": "tea…", "extended_tweet": {"full_text": WHOLE}},
            },
            "RT @sana: ",
        ),
    ],
)
def test_a_tweet_is_taken_whole(saved, record, opening):
    path = saved("a.json", json.dumps(record))
    expected = [f"{opening}tea & cake <3 http://a.b/?c&copy=1"]
    assert read_posts(path) == read_posts(path, column=column_names(path)[0]) == expected


def test_ids_and_columns_become_comments(saved):
    path = saved("a.csv", 'ID,Text,Translation,Said by,newdoc\n007,ہاں,"cafe\u0301\nyes",Sana,x\n')
    assert whole_posts(path)[0].comments == ("# post_id = 007", "# translation = café yes")
    (post,) = whole_posts(path, comments=["said by", "translation=text_en", "newdoc"])
    assert post.comments[1:] == ("# said_by = Sana", "# text_en = café yes", "# source_newdoc = x")
    with pytest.raises(WorkbenchError, match="no column 'place'"):
        whole_posts(path, comments=["place"])
    path = saved("a.json", '{"id": 1234567890123456789, "text": "a", "user": {"name": "b"}}')
    (post,) = whole_posts(path, comments=["user.name"])
    assert post.comments == ("# post_id = 1234567890123456789", "# user_name = b")


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "a.xlsx")
        return path

    return save


def test_a_workbook_gives_the_column_of_each_sheet(workbook):
    path = workbook(
        notes=[["Collected in May"]],
        may=[["Tweets"], [], ["id", "Text", "date"], [17, POSTS[0], datetime(2030, 5, 1)], [18]],
        june=[["text"], ["=) fine"], [2030], ["a_x000D_\nb"]],
        hidden=[["text"], ["old"]],
    )
    assert read_posts(path) == [POSTS[0], "=) fine", "2030", "a\r\nb"]
    assert whole_posts(path)[0][:3] == (4, POSTS[0], ("# post_id = 17", "# date = 2030-05-01"))
    assert column_names(path) == ["Text", "id", "date"]
    with pytest.raises(WorkbenchError, match="an Excel workbook, so its layout is table"):
        read_posts(path, Layout.LINES)


def test_a_workbook_with_no_header_keeps_its_first_row(workbook):
    path = workbook(one=[[1, POSTS[0]], [2, POSTS[1]]])
    with pytest.raises(FileFaults, match="on sheet 'one', choose the column"):
        read_posts(path)
    assert read_posts(path, column=column_names(path)[0]) == POSTS


def test_a_sheet_that_goes_on_without_a_header_is_reported(workbook):
    with pytest.raises(FileFaults, match=r"on sheet 'two', .* no header"):
        read_posts(workbook(one=[["id", "text"], [1, "a"]], two=[[2, "b"]]))


def test_a_word_document_is_read_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("It is ")
    for tag, text in (("del", "early"), ("ins", "late")):
        change = f"<w:{tag} {nsdecls('w')}><w:r><w:t>{text}</w:t></w:r></w:{tag}>"
        paragraph._p.append(parse_xml(change))
    document.add_paragraph("Go. We left.")
    document.save(path := tmp_path / "a.docx")
    assert read_posts(path) == ["It is late", "Go. We left."]
    assert read_posts(path, Layout.PARAGRAPHS) == ["It is late", "Go.", "We left."]
    table = document.add_table(0, 2)
    for row in (("id", "text"), *enumerate(POSTS)):
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = str(value)
    document.save(path)
    assert read_posts(path) == POSTS


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"{\\rtf1\\ansi caf\xe9}", "RTF"),
        (b'<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT>', "ELAN"),
        (b'<?xml version="1.0"?>\n<document version="2">\n<interlinear-text>', "FLEx"),
        ("\\ref 1\r\n\\tx word".encode("utf-16"), "Toolbox"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b"1\r\n00:00:01,000 --> 00:00:02,000\r\nHello", "subtitle"),
        (b"%PDF-1.7", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (b"PK\x03\x04cut", "cut short"),
    ],
)
@pytest.mark.parametrize("layout", [None, Layout.PARAGRAPHS])
def test_another_format_is_refused_by_name(tmp_path, data, name, layout):
    (path := tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(WorkbenchError, match=f": this .*{name}"):
        read_posts(path, layout)


@pytest.mark.parametrize(
    ("member", "size", "message"),
    [
        ("xl/workbook.xml", 3_000_000_000, "unpacks to 3,000 MB, over the limit"),
        ("word/document.xml", 100_000_000, "over the limit of 60 MB"),
        ("xl/workbook.xml", 1, "damaged"),
        ("word/document.xml", 1, "damaged"),
        ("content.xml", 1, "OpenDocument"),
    ],
)
def test_an_archive_is_judged_before_it_is_unpacked(tmp_path, member, size, message):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        archive.writestr(member, "x")
        archive.getinfo(member).file_size = size
    with pytest.raises(WorkbenchError, match=message):
        read_posts(path)


def test_only_json_lines_may_be_of_any_size(saved, monkeypatch):
    monkeypatch.setattr(records, "MAX_JSON_BYTES", 100_000)
    posts = [{"text": "a" * 1000}] * 200
    assert len(read_posts(saved("a.jsonl", "\n".join(map(json.dumps, posts))))) == 200
    for value in (posts, {"data": posts}):
        with pytest.raises(WorkbenchError, match="over the limit"):
            read_posts(saved("a.json", json.dumps(value, indent=1)))
