"""Running text and Office files through the commands."""

import pytest

from workbench.treebank.io import conllu


def tokenized(run, tmp_path, *arguments):
    printed = run("tokenize", *arguments, "-o", "out.conllu")
    return conllu.read(tmp_path / "out.conllu"), printed.err


@pytest.mark.parametrize(
    ("name", "count"),
    [("full_stops", 3), ("no_capitals", 3), ("speech_tag", 2), ("corner_quotes", 2)],
)
def test_with_no_trees(run, shared, tmp_path, name, count):
    path = shared / f"faults/sentences_{name}.txt"
    assert len(tokenized(run, tmp_path, path, "--layout", "paragraphs")[0]) == count


@pytest.mark.parametrize("name", ["ordinals", "abbreviations"])
def test_what_the_trees_show_is_not_cut(run, shared, tmp_path, name):
    run("train", shared / f"faults/sentences_{name}_train.conllu", "-o", "m.zip")
    options = "--layout", "paragraphs", "--model", "m.zip"
    assert len(tokenized(run, tmp_path, shared / f"faults/sentences_{name}.txt", *options)[0]) == 2


def test_office_files(run, shared, tmp_path):
    def read(name):
        trees, said = tokenized(run, tmp_path, shared / "faults" / name)
        return [tree.text for tree in trees], said

    assert "Nothing was read on sheet 'March'" in read("two_sheets.xlsx")[1]
    assert "1 row" in read("filtered_row.xlsx")[1]
    assert not any(text.isdecimal() for text in read("post_and_message.xlsx")[0])
    assert "hidden word" in read("hidden_text.docx")[1]
    trees, _ = tokenized(run, tmp_path, shared / "faults/merged_speaker.xlsx")
    assert all(any("speaker" in comment for comment in tree.comments) for tree in trees)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("新 \n聞", "新聞"),
        ("ภา\nษา \nไทย", "ภาษา ไทย"),
        ("毎朝、新\r\n聞を読む。", "毎朝、新聞を読む。"),
        ("We read\nthe news.", "We read the news."),
    ],
)
def test_a_wrapped_line_is_a_space_only_where_spaces_are_written(run, tmp_path, written, text):
    (tmp_path / "a.txt").write_bytes(written.encode())
    (tree,), _ = tokenized(run, tmp_path, "a.txt", "--layout", "paragraphs")
    assert tree.text == text


def test_a_long_text_with_no_break_or_stop_imports_whole(run, tmp_path):
    words = [f"w{number}" for number in range(20_000)]
    (tmp_path / "a.txt").write_text(" ".join(words))
    run("new", "p.treebank")
    run("import", "p.treebank", "a.txt", "--as", "pool")
    assert "No untouched sentence" in run("divide", "p.treebank").err
    run("export", "p.treebank", "--set", "pool", "-o", "out.conllu")
    assert [form for tree in conllu.read(tmp_path / "out.conllu") for form in tree.forms] == words


def test_twarcs_written_line_breaks_are_line_breaks(run, tmp_path):
    header = "id,conversation_id,author_id,text,__twarc.version"
    (tmp_path / "a.csv").write_text(f"{header}\n1,1,2,one\\ntwo,2.14\n")
    assert tokenized(run, tmp_path, "a.csv")[0][0].forms == ("one", "two")
    (tmp_path / "a.csv").write_text("id,text\n1,see C:\\new\n")
    assert tokenized(run, tmp_path, "a.csv")[0][0].text == "see C:\\new"


def test_a_chapter_in_latex_is_refused_by_name(run, tmp_path):
    (tmp_path / "a.tex").write_text("\\chapter{Nouns}\n\\label{nouns}\nNouns have \\emph{case}.\n")
    assert "LaTeX" in run("tokenize", "a.tex", "-o", "out.conllu", succeeds=False).err


def test_an_import_says_when_its_lines_look_like_prose(run, tmp_path):
    (tmp_path / "a.txt").write_text("It rained all day. " * 40)
    assert "--layout paragraphs" in run("new", "p.treebank", "--text", "a.txt").err
    assert "--layout" not in run("new", "q.treebank", "--text", "a.txt", "--layout", "lines").err
