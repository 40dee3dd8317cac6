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
from workbench.project import privacy
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.release import metadata, sizes
from workbench.project.exchange.release.folder import Release, prepare, write_release
from workbench.project.exchange.sync.syncing import sync
from workbench.treebank import documents, standing, validation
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
UPDATE = replace(POSTS, update=True)
SMALL = {Split.TEST: (100, 100), Split.TRAIN: (200, 100), Split.DEV: (300, 50)}


def tree(number, length=6, *comments):
    chance = random.Random(number)
    forms = ["".join(chance.choices("abcdefghijklm", k=6)) for _ in range(length)]
    words = [Word(form, upos="NOUN", head=1, deprel="nmod") for form in forms]
    words[0].head, words[0].deprel = 0, "root"
    return Sentence(words, [*comments, f"# sent_id = s{number}", f"# text = {' '.join(forms)}"])


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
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
    for gap in ("20 sentences", "Summary", "License", "tweets", "Contact"):
        assert gap in " ".join(prepared.gaps)


@pytest.mark.parametrize(("day", "release"), [("2024-10-31", 15), ("2025-11-02", 18)])
def test_a_new_treebank_is_available_since_the_coming_release(day, release):
    assert metadata.defaults([], date.fromisoformat(day))[metadata.SINCE] == f"UD v2.{release}"


def test_any_corpus_of_short_documents_can_be_split_to_uds_sizes():
    chance = random.Random(0)
    for count in [*range(1, 400, 3), 2000]:
        words = [chance.randint(5, 200) for _ in range(count)]
        homes = chance.choices(sizes.SETS, [8, 1, 1], k=count)
        placed = sizes.SizeRules().meet(words, homes, {})
        got, total = Counter(), sum(words)
        for size, split in zip(words, placed, strict=True):
            got[split] += size
        assert got["test"] >= (10_000 if total > 10_000 else 1)
        assert got["train"] >= (10_000 if total > 20_000 else bool(got["dev"]))
        assert total <= 30_000 or got["dev"] >= min(9000, (total - got["test"]) // 10)
        assert sizes.SizeRules().meet(words, placed, {}) == placed


def test_a_new_split_keeps_documents_and_repeats_together(project, bring, folder, monkeypatch):
    monkeypatch.setattr(sizes, "_NEEDS", SMALL)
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
    (folder / "CONTRIBUTING.md").write_text("Be kind.")
    (folder / ".DS_Store").write_text("view")
    before = contents(folder)
    bring([tree(20)], Split.TEST)
    update = Release("en", "Posts", metadata={"Contact": "new@example.org"}, update=True)
    said = write_release(filled, update, folder, SILENT)
    after = contents(folder)
    assert {name for name in before | after if before.get(name) != after.get(name)} == {
        *("README.txt", "en_posts-ud-test.conllu", "CONTRIBUTING.md", ".DS_Store"),
        "not-to-release/validation.txt",
    }
    assert after["README.txt"] == readme.replace(b"sana@", b"new@")
    assert "not-to-release/: notes.doc." in " ".join(said) and "Added: 1 sentence." in said
    kept = Path(said[1].partition(" kept in ")[2][:-1])
    assert contents(kept)["CONTRIBUTING.md"] == b"Be kind."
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


def test_a_synced_folder_is_released_as_it_was_saved_and_merged(project, folder):
    folder.mkdir()
    path = folder / "en_posts-ud-test.conllu"
    conllu.write(path, [tree(number) for number in range(22)])
    sync(project, folder)
    change(project, "s0", lemma="mine")
    change(project, "s1", lemma="unfinished", status=Status.IN_PROGRESS)
    with pytest.raises(WorkbenchError, match="Save or sync first"):
        write_release(project, UPDATE, folder, SILENT)
    sync(project, folder)
    merged = [*conllu.read(path), tree(50)]
    merged[2].words[0].lemma = "theirs"
    conllu.write(path, merged)
    before = path.read_bytes()
    said = write_release(project, UPDATE, folder, SILENT)
    assert path.read_bytes() == before and b"mine" in before and b"unfinished" not in before
    assert "and UD's release checks" in " ".join(said)


def change(project, name, lemma=None, status=Status.ACCEPTED, split=None):
    (entry,) = project.entries(Filter(sent_id=name))
    entry.sentence.words[0].lemma = lemma or entry.sentence.words[0].lemma
    entry.status, entry.split = status, split or entry.split
    project.commit("Change", changed=[entry])


def delete(project, name):
    project.commit("Delete", removed=project.ids(Filter(sent_id=name)))


def names(folder):
    return {
        path.stem.rpartition("-")[2]: [each.comment("sent_id") for each in conllu.read(path)]
        for path in folder.glob("*.conllu")
    }


def test_a_published_sentence_leaves_only_when_she_asks(filled, folder):
    write_release(filled, POSTS, folder, SILENT)
    path = folder / "en_posts-ud-test.conllu"
    conllu.write(path, [tree(99), *conllu.read(path)])
    before = path.read_bytes()
    change(filled, "s1", lemma="guess", status=Status.IN_PROGRESS)
    change(filled, "s2", status=Status.SKIPPED)
    change(filled, "s4", lemma="guess", status=Status.IN_PROGRESS, split=Split.POOL)
    delete(filled, "s3")
    said = write_release(filled, UPDATE, folder, SILENT)
    assert path.read_bytes() == before
    listed = [line.split()[1] for line in said if line.startswith("Kept: ")]
    assert listed == ["s99,", "s1,", "s2,", "s3,", "s4,"]
    write_release(filled, replace(UPDATE, withdraw=True), folder, SILENT)
    assert names(folder) == {"test": [f"s{n}" for n in range(20) if n not in (2, 3)]}
    assert b"guess" not in path.read_bytes()


def test_published_trees_keep_their_file_and_order_whatever_their_use(project, bring, folder):
    bring([tree(number) for number in range(20)], Split.TRAIN)
    folder.mkdir()
    conllu.write(folder / "en_posts-ud-test.conllu", [tree(n) for n in reversed(range(20))])
    change(project, "s5", lemma="better", split=Split.DEV)
    bring([tree(20)], Split.TRAIN, "more.conllu")
    said = write_release(project, UPDATE, folder, SILENT)
    assert names(folder) == {"test": [f"s{n}" for n in (*reversed(range(20)), 20)]}
    assert "Changed: 1 sentence." in said and "and UD's release checks" in " ".join(said)


def test_new_trees_go_where_the_sizes_need_them(project, bring, folder, monkeypatch):
    monkeypatch.setattr(sizes, "_NEEDS", SMALL)
    bring([tree(number) for number in range(20)], Split.TRAIN)
    write_release(project, POSTS, folder, SILENT)
    first = names(folder)
    assert list(first) == ["test"]
    bring([tree(number) for number in range(20, 60)], Split.TRAIN, "more.conllu")
    assert prepare(project, UPDATE, folder, SILENT).passes
    write_release(project, UPDATE, folder, SILENT)
    assert names(folder)["test"][:20] == first["test"] and len(names(folder)) == 3


def test_published_trees_change_files_only_when_she_asks(project, bring, folder, monkeypatch):
    bring([tree(number) for number in range(40)], Split.TEST)
    write_release(project, POSTS, folder, SILENT)
    monkeypatch.setattr(sizes, "_NEEDS", SMALL)
    kept = prepare(project, UPDATE, folder, SILENT)
    assert not kept.passes and kept.offer and list(kept.sizes) == [Split.TEST]
    assert prepare(project, replace(UPDATE, resplit=True), folder, SILENT).passes
    assert prepare(project, replace(POSTS, name="PUD"), folder.with_name("new"), SILENT).passes


def test_a_new_release_follows_the_files_of_the_synced_folder(project, tmp_path, folder):
    (tmp_path / "work").mkdir()
    conllu.write(tmp_path / "work/train.conllu", [tree(number) for number in range(20)])
    conllu.write(tmp_path / "work/test.conllu", [tree(20), tree(21)])
    sync(project, tmp_path / "work")
    change(project, "s20", split=Split.TRAIN)
    write_release(project, POSTS, folder, SILENT)
    assert names(folder)["test"] == ["s20", "s21"]


def test_sentences_without_ids_are_known_again(project, bring, folder):
    trees = [tree(number if number % 3 else 0) for number in range(21)]
    for each in trees:
        each.set_comment("sent_id", None)
    bring(trees[:18], Split.TEST)
    write_release(project, POSTS, folder, SILENT)
    first = names(folder)["test"]
    bring(trees[18:], Split.TEST, "more.conllu")
    said = write_release(project, UPDATE, folder, SILENT)
    assert names(folder)["test"][:18] == first and len(set(names(folder)["test"])) == 21
    assert not any(line.startswith(("Kept", "Changed")) for line in said)


@pytest.mark.parametrize("status", [Status.ACCEPTED, Status.IN_PROGRESS])
def test_a_split_sentence_changes_as_a_whole(project, bring, folder, status):
    whole, first, second = tree(0, 8), tree(0, 4), tree(1, 4)
    for word, other in zip(second.words, whole.words[4:], strict=True):
        word.form = other.form
    second.set_comment("text", second.spelled)
    folder.mkdir()
    conllu.write(folder / "en_posts-ud-test.conllu", [whole, tree(2)])
    bring([first, second, tree(2)], Split.TEST)
    change(project, "s1", status=status)
    write_release(project, UPDATE, folder, SILENT)
    released = conllu.read(folder / "en_posts-ud-test.conllu")
    assert " ".join(each.text for each in released) == f"{whole.text} {tree(2).text}"
    assert len(released) == (3 if status == Status.ACCEPTED else 2)


def test_merged_sentences_are_not_released_twice(project, bring, folder):
    whole, first, second = tree(0, 8), tree(0, 4), tree(1, 4)
    for word, other in zip(second.words, whole.words[4:], strict=True):
        word.form = other.form
    folder.mkdir()
    conllu.write(folder / "en_posts-ud-test.conllu", [first, second, tree(2)])
    bring([whole, tree(2)], Split.TEST)
    write_release(project, replace(UPDATE, draft=True), folder, SILENT)
    assert names(folder) == {"test": ["s0", "s2"]}


@pytest.mark.parametrize("seed", range(8))
def test_updates_keep_every_sentence_in_its_document(project, bring, folder, seed):
    chance = random.Random(seed)
    trees = [tree(n, 6, f"# newdoc id = d{n // 4}") if n % 4 == 0 else tree(n) for n in range(24)]
    bring(trees, Split.TEST)
    left, published = [f"s{number}" for number in range(24)], []
    for name in chance.sample(left, 8):
        change(project, name, status=Status.IN_PROGRESS)
    for withdraw in (False, False, True, False):
        write_release(project, replace(UPDATE, withdraw=withdraw), folder, SILENT)
        released = conllu.read(folder / "en_posts-ud-test.conllu")
        for each, document, _ in documents.placed(released):
            assert document == f"d{int(each.comment('sent_id')[1:]) // 4}"
        begun = [name for each in released if (name := each.comment("newdoc id"))]
        assert len(begun) == len(set(begun))
        now = names(folder)["test"]
        staying = [name for name in published if name in now or not withdraw]
        assert [name for name in now if name in published] == staying
        published = now
        for name in chance.sample(left, 8):
            change(project, name, status=chance.choice([*[Status.ACCEPTED] * 3, Status.SKIPPED]))
        delete(project, left.pop(chance.randrange(len(left))))


def test_short_turns_stay_in_their_conversations(project, bring, folder):
    def talk(first):
        trees = [tree(first, 6, f"# newdoc id = talk{first}"), tree(0, 1), tree(1, 12)]
        for number, each in enumerate(trees):
            each.set_comment("sent_id", f"{first}-{number}")
        return trees

    bring(talk(10), Split.TEST)
    bring(talk(20), Split.TRAIN, "more.conllu")
    write_release(project, POSTS, folder, SILENT)
    assert names(folder)["train"] == ["20-0", "20-1"]


@pytest.mark.parametrize(
    ("given", "gap"),
    [
        ({"License": "GPL 3"}, "License"),
        ({"Parallel": "mine"}, "Parallel"),
        ({"Parallel": "pud"}, "parallel_ids"),
        ({"Lemmas": "not available"}, "Lemmas"),
        ({"Summary": "long " * 100}, "Summary"),
    ],
)
def test_metadata_that_ud_refuses_does_not_pass(filled, folder, given, gap):
    change(filled, "s0", lemma="some")
    prepared = prepare(filled, replace(POSTS, metadata=DESCRIBED | given), folder, SILENT)
    assert gap in " ".join(prepared.gaps) and "would not release" in prepared.verdict


def test_a_folder_must_have_uds_name_for_the_language(filled, tmp_path):
    assert Release("pa", "posts").folder_name == "UD_Punjabi-Posts"
    verdict = prepare(filled, POSTS, tmp_path / "out", SILENT).verdict
    assert "call the folder UD_English-Posts" in verdict and "release checks" not in verdict


def test_an_anonymised_release_stays_so(project, bring, folder, tmp_path):
    bring([tree(number, 6, "# user = sana_k") for number in range(20)], Split.TEST)
    write_release(project, replace(POSTS, anonymise=True), folder, SILENT)
    write_release(project, POSTS, tmp_path / "other", SILENT)
    privacy.end_privacy(project)
    write_release(project, UPDATE, folder, SILENT)
    for each in (folder, tmp_path / "other"):
        text = (each / "en_posts-ud-test.conllu").read_text()
        assert text.count("# user = USER1") == 20 and "sana_k" not in text


def test_loaded_records_excuse_old_errors_and_date_the_treebank(filled, folder, own_lists):
    (entry,) = filled.entries(Filter(sent_id="s0"))
    entry.sentence.words[1].deprel = "advmod"
    filled.commit("Slip", changed=[entry])
    assert prepare(filled, POSTS, folder, SILENT).errors
    records = own_lists.with_name("valdan")
    records.mkdir()
    granted = {"rel-upos-advmod": {"date": str(date.today()), "treebanks": [folder.name]}}
    (records / "dispensations.json").write_text(json.dumps({"dispensations": granted}))
    (records / "releases.json").write_text("[]")
    with pytest.raises(WorkbenchError, match="cannot be read"):
        validation.load_language_data(records.parent)
    history = {
        "releases": {"2.9": {"treebanks": ["UD_Old-Name"]}, "2.10": {"treebanks": [folder.name]}},
        "renamed_after_release": {"2.9": [["UD_Old-Name", folder.name]]},
    }
    (records / "releases.json").write_text(json.dumps(history))
    validation.load_language_data(records.parent)
    prepared = prepare(filled, POSTS, folder, SILENT)
    assert not prepared.errors and "1 error that UD excuses" in prepared.verdict
    assert len(prepared.gaps) == 1 and "Give UD v2.9." in prepared.gaps[0]
    assert not standing.excused_checks(folder.name, date(date.today().year + 5, 1, 1))


@pytest.fixture
def own_lists(monkeypatch, tmp_path):
    monkeypatch.setattr("workbench.treebank.language_data.home", lambda: tmp_path / "home/ud")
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
