"""Word and Excel files give the text that shows in them, and say what they leave out."""

import docx
import openpyxl
import pytest
from docx.enum.text import WD_BREAK
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from workbench.progress import SILENT
from workbench.project.entry import Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.exchange.preview import preview_file
from workbench.project.exchange.starting import create_from_text
from workbench.project.project import Project


def read(office_file, path):
    office_file.save(path)
    notes, faults = [], []
    posts = list(InputFile(path, tell=notes.append).texts(faults))
    assert not faults
    return posts, " ".join(notes)


def paragraph_of(*runs):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for run in runs:
        paragraph._p.append(parse_xml(f"<w:r {nsdecls('w')}>{run}</w:r>"))
    return document


def text(words, formats=""):
    return f'<w:rPr>{formats}</w:rPr><w:t xml:space="preserve">{words}</w:t>'


RUBY = f"""<w:ruby><w:rt><w:r>{text("ねこ")}</w:r></w:rt>
    <w:rubyBase><w:r>{text("猫")}</w:r></w:rubyBase></w:ruby>"""
RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("runs", "shown", "said"),
    [
        ([text("a"), text(" b c ", "<w:vanish/>"), text("d")], "a d", "hidden word (2)"),
        ([text("a "), text("b ", "<w:dstrike/>"), text("c")], "a c", "struck-out word (1)"),
        ([text("a "), text("b", '<w:strike w:val="0"/>')], "a b", ""),
        ([RUBY, text("だ")], "猫だ", "furigana) (1)"),
        ([text("a "), '<w:sym w:font="Symbol" w:char="F0AE"/>', text(" b")], "a → b", ""),
        ([text("a"), '<w:sym w:font="Odd" w:char="F041"/>'], "a\uf041", "Odd is not Unicode"),
        ([text("t"), text("h", RAISED), text("a 1"), text("st", RAISED)], "tʰa 1st", ""),
        ([text("a"), '<w:footnoteReference w:id="1"/>'], "a", "footnote or endnote (1)"),
    ],
)
def test_word_runs(tmp_path, runs, shown, said):
    (post,), notes = read(paragraph_of(*runs), tmp_path / "a.docx")
    assert post.text == shown
    assert said in notes if said else not notes


def test_a_style_can_hide_text_and_a_page_break_parts_words(tmp_path):
    document = docx.Document()
    document.styles["Emphasis"].font.hidden = True
    paragraph = document.add_paragraph()
    paragraph.add_run("one").add_break(WD_BREAK.PAGE)
    paragraph.add_run("two")
    paragraph.add_run("three", "Emphasis")
    (post,), _ = read(document, tmp_path / "a.docx")
    assert post.text.split() == ["one", "two"]


@pytest.fixture
def book():
    made = openpyxl.Workbook()
    for row in (
        ["speaker", "text"],
        ["Ana", "one"],
        [None, "two"],
        [None, "three"],
        ["Bo", "four"],
    ):
        made.active.append(row)
    made.active.merge_cells("A2:A4")
    return made


def test_a_merged_cell_reaches_its_rows_even_from_a_hidden_one(book, tmp_path):
    book.active.row_dimensions[2].hidden = True
    posts, notes = read(book, tmp_path / "a.xlsx")
    assert [(post.text, post.comments[0].split()[-1]) for post in posts] == [
        ("two", "Ana"),
        ("three", "Ana"),
        ("four", "Bo"),
    ]
    assert "hidden or filtered: 1 row" in notes


def test_the_preview_and_the_import_name_each_sheet_that_is_left_out(book, tmp_path):
    book.create_sheet("Notes").append(["Recorded in May"])
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(path := tmp_path / "a.xlsx")
    with Project.create(tmp_path / "p.treebank") as project:
        imported = import_file(project, InputFile(path), Split.POOL)
    for notes in (imported.notes, preview_file(InputFile(path)).notes):
        assert [" ".join(notes).count(name) for name in ("'Notes'", "'Old'")] == [1, 1]


@pytest.mark.parametrize("mark", ['<w:framePr w:dropCap="drop"/>', "<w:rPr><w:del/></w:rPr>"])
def test_a_drop_cap_or_a_deleted_paragraph_mark_runs_on(tmp_path, mark):
    document = docx.Document()
    document.add_paragraph("O")._p.insert(0, parse_xml(f"<w:pPr {nsdecls('w')}>{mark}</w:pPr>"))
    document.add_paragraph("nce it rained.")
    assert [post.text for post in read(document, tmp_path / "a.docx")[0]] == ["Once it rained."]


def test_a_new_project_asks_how_to_read_a_word_document(tmp_path):
    paragraph_of(text("It rained. We left.")).save(path := tmp_path / "a.docx")
    made = create_from_text(tmp_path / "p.treebank", "en", path, [], SILENT)
    with made.project as project:
        assert (made.unread, project.ids()) == (path, [])
