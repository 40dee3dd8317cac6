import random

import pytest

from tests.project.exchange.sync.users import needs_git
from workbench.project import bin, privacy
from workbench.project.exchange import offered
from workbench.project.exchange.sync import syncing
from workbench.project.exchange.sync.fact_files import NAMES
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling, SavedRule

SPELLINGS, DICTIONARY, RULES = NAMES["spellings"], NAMES["dictionary"], NAMES["rules"]
TEH, HAI, ADN = Misspelling("teh", "the"), Misspelling("ھے", "ہے"), Misspelling("adn", "and")
QUOTE = DictionaryEntry('"', '"', "PUNCT", "_")
RULE = SavedRule("Names", "check", "pattern { X [upos=PROPN] }", note="Look again.")


def state(user, *facts, withdrawn=(), prompted_by=None):
    user.project.commit("State", stated=facts, withdrawn=withdrawn, prompted_by=prompted_by)


def known(user):
    return set(user.project.knowledge.current())


def waiting(user):
    return {(each.fact, each.removes) for each in user.sync().facts.waiting}


def commit(user):
    user.sync()
    user.git("add", ".")
    user.git("commit", "-qm", "Facts")


def test_facts_are_saved_out_of_uds_way_and_reach_another_project(ana, user):
    assert not (ana.folder / "not-to-release").exists()
    state(ana, TEH, HAI, QUOTE, RULE)
    assert syncing.is_behind(ana.project)
    assert ana.sync(write=False).unsaved
    assert "added 2 spellings, 1 dictionary entry and 1 rule" in ana.sync().summary
    assert ana.read(SPELLINGS) == "form\tcorrect\tsent_id\nteh\tthe\t\nھے\tہے\t\n"
    assert not syncing.is_behind(ana.project)
    ana.assert_in_step()
    other = user("other")
    other.folder = ana.folder
    assert "From the folder: 2 spellings" in other.sync().summary
    assert known(other) == known(ana)
    assert other.project.undo_label is None


def test_a_fact_stated_from_dev_stays_out_of_every_projects_scores(ana, user):
    state(ana, TEH, prompted_by=ana.entry("x").id)
    state(ana, HAI, prompted_by=ana.entry("a").id)
    ana.sync()
    other = user("other")
    other.folder = ana.folder
    other.sync()
    assert set(other.project.knowledge.without_held_out()) == {HAI}
    assert known(other) == {TEH, HAI}


def test_a_hand_edited_table_keeps_its_own_columns_and_line_endings(ana):
    (ana.folder / DICTIONARY).parent.mkdir(parents=True)
    ana.write("\ufeffGloss\tUPOS\tForm\r\ncat\tnoun\tchat\r\ndog\tNOUN\tchien\r\n", DICTIONARY)
    ana.sync()
    state(ana, DictionaryEntry("va", "aller"), withdrawn=[DictionaryEntry("chien", "", "NOUN")])
    ana.sync()
    lines = ["\ufeffGloss\tUPOS\tForm\tlemma", "\t\tva\taller", "cat\tnoun\tchat", ""]
    assert ana.read(DICTIONARY) == "\r\n".join(lines)
    ana.assert_in_step()


def test_a_faulty_table_is_named_and_left_while_the_rest_is_synced(ana):
    state(ana, QUOTE)
    ana.sync()
    ana.write(faulty := "form\tupos\nchat\tNUON\n", DICTIONARY)
    state(ana, TEH, DictionaryEntry("va"))
    (note,) = ana.sync().notes
    assert "dictionary.tsv, line 2: 'NUON' is not a UPOS tag" in note
    assert ana.read(DICTIONARY) == faulty
    assert QUOTE in known(ana)
    assert "teh" in ana.read(SPELLINGS)


def test_removing_her_fact_waits_and_either_answer_holds(ana):
    state(ana, TEH, HAI, ADN)
    ana.sync()
    ana.write("form\tcorrect\nadn\tand\n", SPELLINGS)
    assert waiting(ana) == {(TEH, True), (HAI, True)}
    assert known(ana) == {TEH, HAI, ADN}
    first, second = offered.waiting(ana.project)
    offered.accept(ana.project, [first])
    offered.decline(ana.project, [second])
    assert not waiting(ana)
    assert known(ana) == {ADN, second.fact}
    assert second.fact.form in ana.read(SPELLINGS)
    assert [item.facts for item in bin.binned_facts(ana.project)] == [[first.fact]]
    ana.assert_in_step()


def test_the_folders_own_facts_go_to_the_bin_unless_it_looks_like_an_accident(ana):
    (ana.folder / SPELLINGS).parent.mkdir(parents=True)
    ana.write("form\tcorrect\nteh\tthe\nadn\tand\n", SPELLINGS)
    ana.sync()
    ana.write("form\tcorrect\nadn\tand\n", SPELLINGS)
    assert not waiting(ana)
    assert known(ana) == {ADN}
    (ana.folder / SPELLINGS).unlink()
    assert waiting(ana) == {(ADN, True)}
    bin.restore(ana.project, [], bin.binned_facts(ana.project))
    assert known(ana) == {ADN, TEH}


@pytest.mark.parametrize("accepts", [True, False])
def test_a_changed_rule_is_one_question(ana, accepts):
    state(ana, RULE)
    ana.sync()
    ana.write(ana.read(RULES).replace("Look again.", "Fine."), RULES)
    theirs = RULE._replace(note="Fine.")
    assert waiting(ana) == {(theirs, False)}
    (offered.accept if accepts else offered.decline)(ana.project, offered.waiting(ana.project))
    assert not waiting(ana)
    assert known(ana) == {theirs if accepts else RULE}
    assert ("Fine." in ana.read(RULES), "Look again." in ana.read(RULES)) == (accepts, not accepts)
    ana.assert_in_step()


def test_a_private_projects_folder_gets_stand_ins_which_do_not_come_back(ana):
    privacy.make_private(ana.project)
    facts = (
        DictionaryEntry("@sana_k", "sana_k", "PROPN"),
        Misspelling("@sanak", "@sana_k"),
        Misspelling("htp.sana.com/a", "www.sana.com/a"),
        SavedRule("Sana", "check", 'pattern { X [form="@sana_k"] }', note="Ask 0300-1234567."),
    )
    state(ana, *facts)
    ana.sync()
    texts = "".join(map(ana.read, (DICTIONARY, SPELLINGS, RULES)))
    assert "@USER" in texts
    assert not any(word in texts for word in ("sana_k", "sanak", "sana.com", "1234567"))
    ana.assert_in_step()
    assert not syncing.is_behind(ana.project)
    assert known(ana) == set(facts)
    state(ana, withdrawn=facts)
    ana.sync()
    assert "USER" not in "".join(map(ana.read, (DICTIONARY, SPELLINGS, RULES)))


def test_a_write_that_fails_loses_nothing_and_asks_nothing(ana, monkeypatch):
    state(ana, TEH)
    with monkeypatch.context() as patch:
        patch.setattr(syncing, "_write", lambda file: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ana.sync()
    assert not waiting(ana)
    assert "teh" in ana.read(SPELLINGS)


@needs_git
def test_a_stash_takes_nothing_away_and_brings_nothing_back(ana, ben):
    state(ana, ADN, HAI)
    commit(ana)
    state(ana, TEH, withdrawn=[ADN])
    ana.sync()
    ana.git("stash")
    assert waiting(ana) == {(TEH, True), (ADN, False)}
    assert known(ana) == {TEH, HAI}
    ana.git("stash", "pop")
    ana.assert_in_step()
    assert known(ana) == {TEH, HAI}
    assert not offered.waiting(ana.project)


@needs_git
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_gits_markers_are_merged_as_sets(ana, ben, style):
    state(ana, ADN, HAI, RULE)
    commit(ana)
    ben.git("pull", "-q", "--no-rebase")
    ben.sync()
    hers, his = Misspelling("adn1", "and"), Misspelling("adn2", "and")
    her_rule, his_rule = RULE._replace(name="Other"), RULE._replace(name="Places")
    state(ana, hers, her_rule, withdrawn=[ADN])
    state(ben, his, his_rule)
    commit(ana)
    commit(ben)
    ben.git("-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", check=False)
    assert "<<<<<<<" in ben.read(SPELLINGS)
    assert "<<<<<<<" in ben.read(RULES)
    assert not waiting(ben)
    assert known(ben) == {HAI, hers, his, RULE, her_rule, his_rule}
    assert "<<<<<<<" not in ben.read(SPELLINGS) + ben.read(RULES)
    ben.assert_in_step()


@pytest.mark.parametrize("seed", range(4))
def test_two_projects_on_one_folder_end_alike_and_lose_nothing_unasked(ana, user, seed):
    chance, other = random.Random(seed), user("other")
    other.folder = ana.folder
    choices = [Misspelling(form, correct) for form in "abcd" for correct in ("xx", "yy")]
    own = {ana: set(), other: set()}
    for _ in range(30):
        who, fact = chance.choice([ana, other]), chance.choice(choices)
        rivals = who.project.knowledge.current().rivals_of(fact)
        if fact in known(who):
            state(who, withdrawn=[fact])
            own[who].discard(fact)
        else:
            state(who, fact, withdrawn=rivals)
            own[who] = own[who].difference(rivals) | {fact}
        who.sync(write=chance.random() < 0.7)
        assert own[who] <= known(who)
    for who, answer in [(ana, offered.decline), (other, offered.accept)] * 3:
        if who.sync().facts.waiting:
            answer(who.project, offered.waiting(who.project))
            who.sync()
    assert known(ana) == known(other) >= own[ana]
    ana.assert_in_step()
    other.assert_in_step()
