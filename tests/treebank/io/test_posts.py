import pytest

from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.treebank.io.posts import Layout, column_names, numbered_posts, split_sentences

POSTS = ["ہاں، ٹھیک ہے", 'a, "b"; c']


def read_posts(path, layout=None, column=None, encoding="utf-8"):
    faults = []
    yield from (post for _, post in numbered_posts(path, layout, column, encoding, faults))
    if faults:
        raise FileFaults(faults)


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
    assert column_names(path) == ["user", "متن"]
    assert list(read_posts(path, column="متن")) == ["one"]
    assert list(read_posts(path, column="2")) == ["متن", "one"]
    path = saved("a.jsonl", '{"id": 1, "user": "x", "data": {"body": "one"}}')
    assert column_names(path) == ["user", "data.body"]
    assert list(read_posts(path, column="data.body")) == ["one"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "user,body\nx,one\n", "line 1: choose the column.*'user', 'body'"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: expected 2 cells, found 3"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted cell"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2: this is not JSON Lines"),
        ("a.jsonl", "[" * 50_000, "line 1: this is not JSON Lines"),
        ("a.jsonl", '{"body": "a"}', "line 1: choose the column.*'body'"),
    ],
)
def test_faults_name_their_line(saved, name, text, message):
    with pytest.raises(FileFaults, match=message):
        list(read_posts(saved(name, text)))


def test_lines_have_no_columns(saved):
    with pytest.raises(WorkbenchError, match="have columns"):
        list(read_posts(saved("a.txt", "one"), column="text"))


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16", "utf-16-le"])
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
    ],
)
def test_sentences(marked):
    assert split_sentences(marked.replace("¦", "")) == [s.strip() for s in marked.split("¦")]


def test_paragraphs_join_their_lines(saved):
    path = saved("a.txt", "A title\n\nIt was\nlate. We left.\n")
    assert list(read_posts(path, Layout.PARAGRAPHS)) == ["A title", "It was late.", "We left."]
