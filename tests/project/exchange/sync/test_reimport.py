"""Whether an imported file is a newer version of an earlier one, or another that is like it."""

import pytest

from tests.project.exchange.sync.test_waiting import sentence
from workbench.project.entry import Split
from workbench.project.exchange import exporting
from workbench.project.exchange.importing import import_file
from workbench.project.exchange.source import InputFile
from workbench.project.exchange.sync.conflicts import Reason, conflicts
from workbench.treebank.io import conllu

PRESENT = ["The boy sees the dog", "The girl feeds the cat", "The man takes the bread"]
PAST = ["The boy saw the dog", "The girl fed the cat", "The man took the bread"]


@pytest.fixture
def ana(user):
    return user("ana")


def take(user, file, texts, names=None):
    path = user.folder / file
    path.parent.mkdir(exist_ok=True)
    names = names or range(1, len(texts) + 1)
    path.write_text("".join(map(sentence, names, texts)), encoding="utf-8")
    return import_file(user.project, InputFile(path), Split.TRAIN)


def texts(user):
    return [entry.sentence.text for entry in user.project.entries()]


@pytest.mark.parametrize("second", ["past.conllu", "other/out.conllu", "out.conllu"])
@pytest.mark.parametrize("prefix", ["", "s"])
def test_a_second_file_numbered_from_one_overwrites_nothing(ana, second, prefix):
    names = [f"{prefix}{number}" for number in (1, 2, 3)]
    take(ana, "out.conllu", PRESENT, names)
    take(ana, second, PAST, names)
    assert texts(ana) == PRESENT + PAST and not conflicts(ana.project)


def test_another_file_that_shares_a_few_sentences_is_kept_whole(ana):
    take(ana, "one.conllu", PRESENT)
    take(ana, "two.conllu", [*PRESENT[:2], PAST[2]])
    assert len(texts(ana)) == 6


def test_a_respelling_updates_but_another_word_under_a_number_waits(ana):
    take(ana, "one.conllu", [*PRESENT, "We sleep", "They recieve it"])
    take(ana, "one.conllu", [PAST[0], *PRESENT[1:], "We sleep", "They receive it"])
    assert texts(ana) == [*PRESENT, "We sleep", "They receive it"]
    assert [(each.name, each.reason) for each in conflicts(ana.project)] == [("1", Reason.UNSURE)]
    ana.keep("both")
    assert texts(ana)[:2] == [PRESENT[0], PAST[0]]
    report = take(ana, "one.conllu", [PAST[0], *PRESENT[1:], "We sleep", "They receive it"])
    assert report.summary == "Nothing was added or updated." and not conflicts(ana.project)


def test_ids_that_name_their_source_are_known_under_any_file_name(ana):
    names = ["story-1", "story-2", "story-3"]
    take(ana, "v1.conllu", PRESENT, names)
    assert take(ana, "v2.conllu", [PAST[0], *PRESENT[1:]], names).updated == 1
    assert texts(ana) == [PAST[0], *PRESENT[1:]]


def test_sentences_that_all_have_one_id_are_told_apart(ana):
    many = [f"Sentence number {number:03} of many" for number in range(30)]
    take(ana, "one.conllu", many, ["x"] * 30)
    many[10] = many[10].replace("many", "mony")
    report = take(ana, "one.conllu", [*many, "A new one"], ["x"] * 31)
    assert (report.updated, texts(ana)) == (1, [*many, "A new one"])


def test_her_own_anonymised_export_changes_nothing(ana):
    posts = ["@sana see https://example.org/a/long/address", "@ali no", "Plain words"]
    take(ana, "one.conllu", posts, ["post-a", "post-b", "post-c"])
    path = ana.folder / "public.conllu"
    exporting.export_set(ana.project, "train", path, style=exporting.ExportOptions(anonymise=True))
    import_file(ana.project, InputFile(path), Split.TRAIN)
    assert texts(ana) == posts and not conflicts(ana.project)


@pytest.mark.parametrize("first", ["raw", "finished"])
def test_under_another_name_numbered_trees_fill_raw_sentences_but_replace_none(ana, first):
    trees = conllu.loads("".join(map(sentence, "123", PRESENT)))
    earlier = [each.unparsed() if first == "raw" else each.copy() for each in trees]
    trees[0].words[0].lemma = "newer"
    for name, version in (("pool.conllu", earlier), ("parsed.conllu", trees)):
        conllu.write(ana.folder / name, version)
        import_file(ana.project, InputFile(ana.folder / name), Split.POOL)
    assert texts(ana) == PRESENT and not ana.gold()
    assert (ana.word("1", 1).lemma == "newer") == (first == "raw") == (not conflicts(ana.project))
