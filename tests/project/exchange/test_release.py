import json
import random
import shutil
from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
import udtools

from workbench.errors import WorkbenchError
from workbench.progress import SILENT
from workbench.project.entry import Split
from workbench.project.exchange.release import metadata, sizes
from workbench.project.exchange.release.folder import Release, prepare, write_release
from workbench.project.exchange.sync.syncing import sync
from workbench.treebank import validation
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

DESCRIBED = {
    "Summary": "Posts from social media, annotated for this test.",
    "License": "cc-by-sa",
    "Genre": "Social, web",
    "Contributors": "Khan, Sana",
    "Contact": "sana@example.org",
}
POSTS = Release("en", "Posts", metadata=DESCRIBED)


def tree(number, length=6, *comments):
    chance = random.Random(number)
    forms = ["".join(chance.choices("abcdefghijklm", k=6)) for _ in range(length)]
    words = [Word(form, upos="NOUN", head=1, deprel="nmod") for form in forms]
    words[0].head, words[0].deprel = 0, "root"
    return Sentence(words, [*comments, f"# sent_id = s{number}", f"# text = {' '.join(forms)}"])


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def folder(tmp_path):
    return tmp_path / POSTS.folder_name


@pytest.fixture
def filled(project, bring):
    bring(list(map(tree, range(20))), Split.TEST)
    return project


def test_a_release_has_the_files_and_metadata_that_ud_asks_for(filled, folder):
    said = write_release(filled, POSTS, folder, SILENT)
    assert "and UD's release checks" in said[1] and folder.name == "UD_English-Posts"
    assert sorted(contents(folder)) == [
        *("CONTRIBUTING.md", "LICENSE.txt", "README.md", "en_posts-ud-test.conllu"),
        *("not-to-release/validation.txt", "stats.xml"),
    ]
    readme = (folder / "README.md").read_text()
    for line in ("License: CC BY-SA 4.0", "Genre: social web", "Lemmas: not available"):
        assert f"\n{line}\n" in readme
    assert "# Changelog" in readme and "TODO" not in readme and readme.endswith("=\n</pre>\n")


def test_no_licence_is_chosen_for_the_user_and_each_gap_is_named(project, bring, folder):
    bring(list(map(tree, range(5))), Split.DEV)
    prepared = prepare(
        project, Release("en", "Posts", metadata={"Genre": "tweets"}), folder, SILENT
    )
    assert not prepared.passes and "LICENSE.txt" not in prepared.files
    for gap in ("20 sentences", "a test set", "beside a train", "License", "tweets", "Contact"):
        assert gap in " ".join(prepared.gaps)


@pytest.mark.parametrize(("day", "release"), [("2024-10-31", 15), ("2025-11-02", 18)])
def test_a_new_treebank_is_available_since_the_coming_release(day, release):
    assert metadata.defaults([], date.fromisoformat(day))[metadata.SINCE] == f"UD v2.{release}"


def test_any_corpus_of_short_documents_can_be_split_to_uds_sizes():
    chance = random.Random(0)
    for count in [*range(1, 400, 3), 2000]:
        words = [chance.randint(5, 200) for _ in range(count)]
        homes = chance.choices(sizes.SETS, [8, 1, 1], k=count)
        placed = sizes.meet_rules(words, homes)
        got, total = Counter(), sum(words)
        for size, split in zip(words, placed, strict=True):
            got[split] += size
        assert got["test"] >= (10_000 if total > 10_000 else 1)
        assert got["train"] >= (10_000 if total > 20_000 else bool(got["dev"]))
        assert got["dev"] >= 5000 * (total > 30_000)
        assert sizes.meet_rules(words, placed) == placed


def test_a_new_split_keeps_documents_and_repeats_together(project, bring, folder, monkeypatch):
    small = {Split.TEST: (100, 100), Split.TRAIN: (200, 100), Split.DEV: (300, 50)}
    monkeypatch.setattr(sizes, "_NEEDS", small)
    trees = [tree(n, 6, *[f"# newdoc id = d{n}"] * (n % 4 == 0)) for n in range(80)]
    trees[1].words = [word.copy() for word in trees[79].words]
    trees[1].set_comment("text", trees[1].spelled)
    bring(trees, Split.TRAIN)
    before = project.counts()
    assert "in test" in prepare(project, POSTS, folder, SILENT).offer
    said = write_release(project, replace(POSTS, resplit=True), folder, SILENT)
    assert "and UD's release checks" in said[1] and project.counts() == before
    found = {
        int(each.comment("sent_id")[1:]): path
        for path in folder.glob("*.conllu")
        for each in conllu.read(path)
    }
    assert len(found) == 80 and len(set(found.values())) == 3 and found[1] == found[79]
    assert all(found[n] == found[n - n % 4] for n in found)


@pytest.mark.parametrize(("hidden", "name"), [(False, "sana-3"), (True, "USER1-3")])
def test_a_document_begins_at_its_first_released_sentence(project, bring, folder, hidden, name):
    first = tree(0, 6, "# newdoc id = sana-3", "# user = sana")
    first.words[1].head = None
    bring([first, tree(1)], Split.TEST)
    write_release(project, replace(POSTS, anonymise=hidden), folder, SILENT)
    (released,) = conllu.read(folder / "en_posts-ud-test.conllu")
    assert released.comment("newdoc id") == name


def test_updating_changes_only_what_it_must(filled, bring, folder):
    write_release(filled, POSTS, folder, SILENT)
    readme = (folder / "README.md").read_bytes().replace(b"# Ack", b"# Mine\n\nKept.\n\n# Ack")
    (folder / "README.md").unlink()
    (folder / "README.txt").write_bytes(readme.replace(b"\n", b"\r\n"))
    (folder / ".git").mkdir()
    for name in (".git/HEAD", "not-to-release/a.py", "notes.doc", "LICENSE.txt", "stats.xml"):
        (folder / name).write_text("<!-- mine -->")
    conllu.write(folder / "en_posts-ud-dev.conllu", [tree(99)])
    before = contents(folder)
    bring([tree(20)], Split.TEST)
    update = Release("en", "Posts", metadata={"Contact": "new@example.org"}, update=True)
    said = write_release(filled, update, folder, SILENT)
    after = contents(folder)
    assert {name for name in before | after if before.get(name) != after.get(name)} == {
        *("README.txt", "en_posts-ud-test.conllu", "en_posts-ud-dev.conllu"),
        "not-to-release/validation.txt",
    }
    assert after["README.txt"] == before["README.txt"].replace(b"sana@", b"new@")
    assert "notes.doc" in " ".join(said) and "so removed: 1 sentence" in " ".join(said)
    kept = Path(said[1].partition(" kept in ")[2][:-1])
    assert contents(kept)["en_posts-ud-dev.conllu"] == before["en_posts-ud-dev.conllu"]
    with pytest.raises(WorkbenchError, match="no file of the treebank"):
        write_release(filled, replace(update, name="Other"), folder, SILENT)
    assert contents(folder) == after


def test_a_release_never_changes_the_trees_of_a_synced_folder(project, folder):
    folder.mkdir()
    trees = [tree(number, 6, "# user = sana") for number in range(20)]
    conllu.write(folder / "en_posts-ud-test.conllu", trees)
    sync(project, folder)
    before = contents(folder)
    with pytest.raises(WorkbenchError, match="synced"):
        write_release(project, replace(POSTS, update=True, anonymise=True), folder, SILENT)
    assert contents(folder) == before
    write_release(project, replace(POSTS, update=True), folder, SILENT)
    assert contents(folder).items() > before.items()


@pytest.fixture
def own_lists(monkeypatch, tmp_path):
    monkeypatch.setattr("workbench.treebank.language_data._home", lambda: tmp_path / "home/ud")
    yield shutil.copytree(Path(udtools.__file__).parent / "data", tmp_path / "tools/data")
    validation.load_language_data(None)


def test_what_needs_registering_is_listed_until_newer_lists_have_it(
    project, bring, folder, own_lists
):
    post = tree(0)
    post.words[1].deprel, post.words[2].feats = "vocative:mention", "Typo=Yes"
    bring([post], Split.TEST)

    def registrations():
        return " ".join(prepare(project, Release("ur", "Posts"), folder, SILENT).registrations)

    for wanted in ("vocative:mention", "specify_deprel", "Typo=Yes with NOUN", "goeswith"):
        assert wanted in registrations()
    lists = json.loads((own_lists / "deprels.json").read_text(encoding="utf-8"))
    lists["deprels"]["ur"]["vocative:mention"] = lists["deprels"]["ur"]["vocative"]
    (own_lists / "deprels.json").write_text(json.dumps(lists))
    validation.load_language_data(own_lists.parent)
    (own_lists / "feats.json").write_text("{}")
    for bad in (own_lists, folder):
        with pytest.raises(WorkbenchError, match=bad.name):
            validation.load_language_data(bad)
    assert "vocative:mention" not in registrations() and "Typo=Yes" in registrations()
