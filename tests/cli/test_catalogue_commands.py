"""What is offered for a language, and downloading it from a mirror on loopback."""

import json
import re
import sys

import pytest

from tests.mirror import PORTAL
from workbench.assets import asset
from workbench.learning.borrowing import MOST_WORDS
from workbench.learning.catalogue.treebanks import listed_treebanks
from workbench.learning.training import project_recipe
from workbench.models.recipe import Recipe
from workbench.project.entry import Split, Status
from workbench.project.project import Project
from workbench.treebank.io import conllu

LENT = sum(
    len(conllu.read(asset(f"sample_data/english/{name}.conllu"))) for name in ("train", "dev")
)
BORROW = "import", "p", "English-Sample", "--as", "borrowed", "--download"


@pytest.fixture
def offered(run, tmp_path, encoder_download):
    def ask(language, text=None, *more):
        if text:
            (tmp_path / "text.txt").write_text(text, encoding="utf-8")
            more += ("--text", "text.txt")
        return json.loads(run("catalogue", language, "--json", *more).out)

    return ask


@pytest.fixture
def borrowed(run, mirror, tmp_path):
    """Makes the project p. Calling it counts the trees that p has borrowed."""
    run("new", "p")

    def count():
        with Project.open(tmp_path / "p") as project:
            return project.counts()[Split.BORROWED, Status.ACCEPTED]

    return count


@pytest.mark.parametrize(
    ("language", "text", "first", "is_advised", "is_known"),
    [
        ("Urdu", None, "Urdu-UDTB", True, True),
        ("Urdu", "aaj barish ho rahi hai", "Urdu-UDTB", False, True),
        ("Saraiki", "اج مینہ وسدا پئے", "Sindhi-Isra", True, False),
        ("Punjabi", "اج مینہ پیندا اے", "Sindhi-Isra", True, False),
        ("Italian", "Oggi piove.", "Italian-ISDT", True, True),
        ("Italian", "@anna oggi piove #uffa", "Italian-PoSTWITA", True, True),
        ("Sicilian", "Oggi chiovi.", "Italian-ISDT", True, False),
        ("Egyptian Arabic", "الدنيا بتمطر", "Arabic-PADT", True, True),
        ("Chinese", "今天这里下雨了", "Chinese-GSDSimp", True, True),
        ("cmn", "今天這裡下雨了", "Chinese-GSD", True, True),
        ("Japanese", "今日は雨が降っている", "Japanese-GSD", True, True),
        ("nn", None, "Norwegian-Nynorsk", True, True),
        ("Northern Sami", None, "North_Sami-Giella", True, False),
        ("Kannada", None, "Tamil-TTB", False, True),
    ],
)
def test_the_offer_follows_language_script_and_genre(
    offered, language, text, first, is_advised, is_known
):
    offer = offered(language, text)
    assert offer["treebanks"][0]["name"] == first
    assert [each["name"] for each in offer["treebanks"] if each["advised"]] == [first] * is_advised
    assert offer["best"]["known"] == is_known


def test_the_listing_gives_genre_size_licence_and_time(run, encoder_download):
    listing = run("catalogue", "Urdu").out
    assert re.search(r"Urdu-UDTB +138,077 +21 MB +CC BY-NC-SA 4.0 +Same language +news", listing)
    assert "knows Urdu" in listing and "1.1 GB" in listing and "for Best" in listing
    assert "Urdu (ur)" in run("catalogue", "Urdoo", succeeds=False).err
    assert "no such file" in run("catalogue", "Urdu", "--text", "missing", succeeds=False).err


def test_every_listed_treebank_is_pinned_and_of_a_size_that_is_learnt(offered):
    listed = listed_treebanks()
    assert len(offered("qaa", None, "--all")["treebanks"]) == len(listed) > 100
    for each in listed:
        assert each.licence and each.genres and 0 < each.words < 1.5 * MOST_WORDS, each.name
        assert each.size < 60e6, each.name
        for digest in (each.commit, *(file.digest for file in each.files)):
            assert re.fullmatch("[0-9a-f]{40}", digest), each.name


def test_a_faulty_catalogue_is_named(run, mirror):
    mirror.catalogue.write_text('{"name": "Half"}', encoding="utf-8")
    assert "line 1" in run("catalogue", "Urdu", succeeds=False).err


def test_nothing_is_downloaded_without_consent(run, mirror, borrowed, tmp_path):
    said = run(*BORROW[:-1], succeeds=False).err
    assert "kB, from 127.0.0.1" in said and "CC BY-SA 4.0" in said and "--download" in said
    run("new", "q", "--borrow", "English-Sample", succeeds=False)
    run("import", "missing", *BORROW[2:], succeeds=False)
    assert not (mirror.requests or borrowed() or (tmp_path / "q").exists())


@pytest.mark.parametrize("agrees", [True, False])
def test_a_terminal_is_asked(run, borrowed, monkeypatch, agrees):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: agrees)
    run(*BORROW[:-1], succeeds=agrees)
    assert borrowed() == LENT * agrees


@pytest.mark.parametrize("compresses", [False, True])
def test_a_treebank_is_downloaded_once_and_never_exported(
    run, mirror, borrowed, tmp_path, compresses
):
    mirror.compresses = compresses
    run(*BORROW)
    assert borrowed() == LENT and len(mirror.requests) == 2
    run("import", "p", asset("sample_data/english/test.conllu"), "--as", "train")
    run("export", "p", "--status", "accepted", "-o", "out")
    assert (tmp_path / "out").read_bytes() == asset("sample_data/english/test.conllu").read_bytes()
    run("new", "q")
    run("import", "q", "ud_english-sample", "--as", "borrowed")
    assert len(mirror.requests) == 2


@pytest.mark.parametrize(("resumes", "compresses"), [(True, False), (True, True), (False, False)])
def test_a_broken_download_goes_on_from_where_it_stopped(
    run, mirror, borrowed, resumes, compresses
):
    mirror.breaks_at, mirror.resumes, mirror.compresses = 0.6, resumes, compresses
    assert "connection broke" in run(*BORROW, succeeds=False).err
    assert not borrowed()
    mirror.breaks_at = 1
    run(*BORROW)
    assert borrowed() == LENT
    assert [bool(wanted) for _, wanted in mirror.requests] == [False, True, False]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[:-200], "damaged"),
        (lambda content: content.replace(b"nsubj", b"csubj", 1), "damaged"),
        (lambda content: b"Not trees at all.", "another file"),
        (lambda content: b"", "damaged"),
        (lambda content: PORTAL, "sign in"),
        (lambda content: content * 50, "far too large"),
    ],
)
def test_what_is_not_the_listed_file_is_refused(run, mirror, borrowed, spoil, cause):
    mirror.spoil = spoil
    assert cause in run(*BORROW, succeeds=False).err
    assert not borrowed()
    mirror.spoil = lambda content: content
    run(*BORROW)
    assert borrowed() == LENT


@pytest.mark.parametrize("kept", [b"# spoilt", b"#" * 500_000], ids=["short", "long"])
def test_a_spoilt_part_is_downloaded_again(run, mirror, borrowed, tmp_path, kept):
    mirror.breaks_at = 0.5
    run(*BORROW, succeeds=False)
    (part,) = (tmp_path / "downloads").rglob("*.part")
    part.write_bytes(kept)
    mirror.breaks_at = 1
    run(*BORROW)
    assert borrowed() == LENT


def test_a_copy_that_was_damaged_later_is_not_borrowed(run, mirror, borrowed, tmp_path):
    run(*BORROW)
    run("undo", "p")
    next((tmp_path / "downloads").rglob("dev.conllu")).write_bytes(b"")
    assert "was damaged" in run(*BORROW[:-1], succeeds=False).err
    assert len(mirror.requests) == 2 and not borrowed()
    run(*BORROW)
    assert borrowed() == LENT


def test_one_missing_file_keeps_out_its_treebank_and_no_other(run, mirror, tmp_path):
    mirror.files = {
        path: body for path, body in mirror.files.items() if "Urdu" not in path or "train" in path
    }
    both = "--borrow", "Urdu-Sample", "--borrow", "English-Sample"
    said = run("new", "q", *both, "--download").err
    assert "Urdu-Sample was not borrowed" in said and "404" in said
    assert f"Trained on {LENT} borrowed trees" in said


def test_with_no_network_the_project_is_made(run, mirror, unplugged, encoder_download, tmp_path):
    with unplugged():
        said = run("new", "q", "--borrow", "English-Sample", "--best", "--download").err
    assert "There is no connection" in said and "encoder install" in said
    assert not encoder_download.calls
    with Project.open(tmp_path / "q") as project:
        assert project_recipe(project) == Recipe("best") and not project.counts()


def test_best_is_downloaded_with_consent_only(run, encoder_download):
    assert "huggingface.co" in run("new", "q", "--best", succeeds=False).err
    assert not encoder_download.calls
    run("new", "q", "--best", "--download")
    assert encoder_download.calls == 1
