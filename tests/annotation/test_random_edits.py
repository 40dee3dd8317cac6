"""Random edits of every kind read back as written, and undoing them restores the file."""

import random
import re
from collections import Counter

import pytest
from udapi.core.document import Document
from udtools.validator import Validator

from workbench.annotation.correcting import Correction
from workbench.errors import WorkbenchError
from workbench.project.entry import Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.edits.values import edges, take_misc
from workbench.treebank.io import conllu
from workbench.treebank.misc_checks import CoreferenceCheck
from workbench.treebank.sentence import AS_READ, UNRATED, Author, pairs
from workbench.treebank.validation import validate

TYPED = [
    "a",
    "بارش",
    "a b",
    "x\ty",
    "x\ny",
    "",
    "_",
    "#",
    "1",
    "0",
    "2:obj",
    "A=B",
    "😂",
    "\ud83d",
    "a|b",
]
AWKWARD = """\
#free comment
# text = vámonos al mar
1-2\tvámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tvamos\tir\tVERB\t_\t_\t0\troot\t0:root\tA|A=1|A=2
2\tnos\tyo\tPRON\t_\t_\t1\tobj\t1:obj|2.1:obj\t_
2.1\tir\t_\t_\t_\t_\t_\t_\t1:conj\tCopyOf=1
3-4\tal\t_\t_\t_\t_\t_\t_\t_\t_
3\ta\ta\tADP\t_\t_\t5\tcase\t5:case\t_
4\tel\tel\tDET\t_\t_\t5\tdet\t5:det\t_
5\tmar\tmar\tNOUN\t_\t_\t1\tobl\t1:obl:a\t_

1\ta\t_\t_\t_\t_\t2\tdep\t_\t_
2\tcycle\t_\t_\t_\t_\t1\tdep\t_\t_

1\tnot\t_\t_\t_\t_\t_\t_\t_\t_
2\tparsed\t_\t_\t_\t_\t_\t_\t_\t_

"""


def random_edit(rng, sentence):
    count = len(sentence.words)
    word, place, text = rng.randint(1, count), rng.randint(0, count), rng.choice(TYPED)
    row = rng.choice(conllu.rows_of(sentence))[0]
    form = sentence.forms[word - 1]
    return rng.choice(
        [
            (edits.attach, word, place, rng.choice([None, text])),
            (edits.relabel, word, text),
            (edits.detach, word),
            (edits.confirm, [word]),
            (edits.unlock, [word]),
            (edits.set_field, row, rng.choice(sentence.columns), text),
            (edits.set_feature, row, "Case", text),
            (edits.set_comments, "\n".join([*sentence.comments, text])),
            (edits.toggle_space, word),
            (edits.mark_space, word, word + rng.randint(0, 2)),
            (edits.mark_typo, word, rng.choice([text, f"{form[:1]} {form[1:]}"])),
            (edits.mark_language, [word], rng.choice(["en", None])),
            (edits.split_word, word, rng.choice([[form[:1], form[1:]], [text, "b", "c"]])),
            (edits.merge_words, word),
            (edits.insert_word, place, text),
            (edits.delete_word, word),
            (edits.group_words, word, word + rng.randint(1, 3), text),
            (edits.ungroup_words, word),
            (edits.add_empty_node, place, text),
            (
                edits.delete_empty_node,
                f"{rng.choice([0, *(n.after for n in sentence.empty_nodes)])}.1",
            ),
            (edits.add_edge, row, place, text),
            (edits.remove_edge, row, sentence.heads[word - 1]),
        ]
    )


def check(before, after):
    (read,) = conllu.loads(conllu.dump(after).encode().decode(), after.columns)
    written = after.copy()
    for word in written.words:
        word.authors, word.confidences = AS_READ, UNRATED
        word.marked_by = Author.TOOL
    assert read == written
    if before.comment("text") == before.spelled:
        assert after.comment("text") == after.spelled
    rows = conllu.rows_of(after)
    names = {"0", *(name for name, _ in rows)}
    assert all(head in names - {name} for name, row in rows for head, _ in edges(row.deps))


def exported(project):
    return conllu.dumps([entry.sentence for entry in project.entries()]).encode()


@pytest.mark.parametrize("plus", [False, True])
def test_random_edits_read_back_and_are_all_undone(tmp_path, trees, model, plus):
    rng, path, made = random.Random(plus), tmp_path / "in.conllu", Counter()
    columns = (*trees[0].columns, "LAB:LANG") if plus else None
    conllu.write(path, [*conllu.loads(AWKWARD), *trees[:3]], columns)
    with Project.create(tmp_path / "p.treebank") as project:
        import_file(project, InputFile(path), Split.TRAIN)
        imported = project.revision
        for _ in range(700):
            correction = Correction(project, rng.choice(project.ids()))
            before = correction.sentence
            edit, *arguments = random_edit(rng, before)
            draw = rng.random()
            try:
                if draw < 0.04:
                    edit = correction.split
                    edit(rng.randint(1, len(before.words)), model)
                elif draw < 0.06:
                    edit = correction.merge_with_next
                    edit(model)
                else:
                    edited = edit(before, *arguments)
                    check(before, edited)
                    assert (
                        edited.is_tree
                        or not before.is_tree
                        or "_" in [w.deprel for w in edited.words]
                    )
                    correction.edit("Edit", edited, model)
            except WorkbenchError:
                assert project.entry(correction.entry.id).sentence == before
            else:
                made[edit.__name__] += 1
                check(before, correction.sentence)
        assert len(made) == 24
        last = exported(project)
    with Project.open(tmp_path / "p.treebank") as project:
        while project.revision != imported:
            project.undo()
        assert exported(project) == path.read_bytes()
        while project.redo():
            pass
        assert exported(project) == last


SPOKEN = """\
# newpar
# sent_id = s1
# parallel_id = demo/s1
# speaker_id = A
# sent_timecode = 0, 800
# text = She won't go, he will.
# text[deu] = Sie geht nicht, er schon.
1 She she PRON _ PronType=Prs 4 nsubj 4:nsubj _
2-3 won't _ _ _ _ _ _ _ _
2 wo will AUX _ _ 4 aux 4:aux _
3 n't not PART _ _ 4 advmod 4:advmod _
4 go go VERB _ _ 0 root 0:root SpaceAfter=No
5 , , PUNCT _ _ 7 punct 7.1:punct SpacesAfter=\\n
6 he he PRON _ PronType=Prs 7 nsubj 7.1:nsubj _
7 will will AUX _ _ 4 conj 7.1:aux SpaceAfter=No
7.1 go go VERB _ _ _ _ 4:conj:and CopyOf=4
8 . . PUNCT _ _ 4 punct 4:punct _
"""
#: What only a linguist can settle after an edit, and the Editor then lists. Any other error is
#: the edit's own fault.
LEFT_TO_DO = (
    "no-tag",
    "unknown-upos",
    "rel-upos",
    "upos-rel",
    "leaf",
    "punct-",
    "right-to-left",
    "too-many",
    "goeswith",
    "obl-should",
)


def spoken():
    lines = [line if line[0] == "#" else line.replace(" ", "\t") for line in SPOKEN.splitlines()]
    (sentence,) = conllu.loads("\n".join(lines))
    for place, word in enumerate(sentence.words):
        times = f"AlignBegin={place * 100}|AlignEnd={place * 100 + 100}"
        word.misc = times if word.misc == "_" else f"{times}|{word.misc}"
    return sentence


def times(sentences):
    miscs = [pairs(word.misc) for sentence in sentences for word in sentence.words]
    return [int(misc[key]) for misc in miscs for key in ("AlignBegin", "AlignEnd") if key in misc]


def test_a_valid_tree_stays_valid_or_says_what_is_left_to_do():
    rng, made = random.Random(0), Counter()
    assert validate(spoken()) == []
    for _ in range(150):
        parts = [spoken()]
        for _ in range(5):
            place = rng.randrange(len(parts))
            before = parts[place]
            word, other = (rng.randint(1, len(before.words)) for _ in range(2))
            form = before.forms[word - 1]
            edit, *arguments = rng.choice(
                [
                    (edits.split_sentence, word),
                    (edits.merge_sentences, *parts[place + 1 :][:1]),
                    (edits.attach, word, rng.choice([0, other])),
                    (edits.split_word, word, rng.choice([[form[:1], form[1:]], ["a", "b"]])),
                    (edits.merge_words, word),
                    (edits.insert_word, word, "new"),
                    (edits.delete_word, word),
                    (edits.group_words, word, word + 1, "ab"),
                    (edits.ungroup_words, word),
                    (edits.toggle_space, word),
                    (edits.add_empty_node, word),
                    (edits.delete_empty_node, f"{word}.1"),
                    (edits.mark_space, word, word),
                    (edits.mark_typo, word, "right"),
                    (edits.set_feature, word, "Case", "Nom,Acc"),
                ]
            )
            try:
                after = edit(before, *arguments) if arguments else ()
            except WorkbenchError:
                continue
            if not after:
                continue
            made[edit.__name__] += 1
            results, timed = list(after) if isinstance(after, tuple) else [after], times(parts)
            parts[place : place + 1 + (edit is edits.merge_sentences)] = results
            assert times(parts) == sorted(times(parts))
            if edit is not edits.delete_word:
                assert not timed or (times(parts)[0], times(parts)[-1]) == (timed[0], timed[-1])
            for result in results:
                keys = [line.partition("=")[0] for line in result.comments]
                assert (len(set(keys)), result.comment("speaker_id")) == (len(keys), "A")
                for problem in validate(result):
                    explained = problem.code.startswith(LEFT_TO_DO) and problem.word_id
                    assert explained or not problem.is_error, (edit, problem, conllu.dump(result))
    assert len(made) == 15


#: No letter occurs twice, so a word can be told by its letters however it is split or merged.
ANNOTATED = """\
# global.Entity = eid-etype-head-other
1 ab _ NOUN _ _ 3 dep _ Entity=(e1[1/2]-person-3(e2-person-1)|ner=B-PER
2 cdef _ NOUN _ _ 3 dep _ Entity=(e3-place-2|ner=I-PER
3 gh _ NOUN _ _ 4 dep _ CxnElt=4:Give.Agent|Entity=e3)e1[1/2])|ner=O
4 ijkl _ VERB _ _ 0 root _ Cxn=Give|CxnElt=4:Give.V|ner=O
5 mn _ NOUN _ _ 3 dep _ Entity=(e1[2/2]-person-3)|ner=B-LOC
6 op _ NOUN _ _ 8 dep _ Bridge=e3<e4|CxnElt=8:Own.Owner|Entity=(e4-object-3(e4-object-1|ner=B-ORG
7 qrst _ NOUN _ _ 8 dep _ Entity=e4)|ner=I-ORG
8 uv _ NOUN _ _ 4 dep _ Cxn=Own|CxnElt=4:Give.Theme|Entity=e4)|ner=O
9 wxyz _ NOUN _ _ 4 dep _ Entity=(e5-person-1)|SplitAnte=e1<e5,e2<e5|ner=O
"""


def annotated():
    """Every two letters are a morpheme, whose gloss is those letters in capitals."""
    lines = [line if line[0] == "#" else line.replace(" ", "\t") for line in ANNOTATED.splitlines()]
    (sentence,) = conllu.loads("\n".join(lines))
    for word in sentence.words:
        morphemes = "-".join(word.form[place : place + 2] for place in range(0, len(word.form), 2))
        word.misc += f"|MSeg={morphemes}|MGloss={morphemes.upper()}|Gloss={morphemes.upper()}"
    return sentence


def spans(sentences):
    """List what is annotated as (kind, name, letters), with udapi as the reader of mentions."""
    bare = [sentence.copy() for sentence in sentences]
    for sentence in bare:
        sentence.set_comment("global.Entity", "eid-etype-head-other")
        # udapi refuses a link to an entity of another sentence, so links are read below.
        for word in sentence.words:
            take_misc(word, ["Bridge", "SplitAnte"])
    document = Document()
    document.from_conllu_string(conllu.dumps(bare))
    found, names = [], []
    for mention in document.coref_mentions:
        found.append(("Entity", mention.entity.eid, "".join(word.form for word in mention.words)))
        found.append(("head", mention.entity.eid, mention.head.form))
    for sentence in sentences:
        previous = "O"
        for word in sentence.words:
            misc = pairs(word.misc)
            for element in filter(None, misc.get("CxnElt", "").split(",")):
                number, name = element.split(":")
                anchor = sentence.words[int(number) - 1]
                assert name.split(".")[0] in pairs(anchor.misc)["Cxn"].split(",")
                found.append(("CxnElt", name, word.form))
            for key in ("Bridge", "SplitAnte"):
                for link in filter(None, misc.get(key, "").split(",")):
                    assert f"({link.split('<')[1]}" in misc["Entity"]
                    found.append((key, link, ""))
            label = misc["ner"]
            assert label[0] != "I" or previous[1:] == label[1:]
            if label[0] == "B":
                names.append([label[2:], word.form])
            elif label[0] == "I":
                names[-1][1] += word.form
            previous = label
    return found + [("ner", *name) for name in names]


def reminded(sentences, kind):
    words = (word for sentence in sentences for word in sentence.words)
    return " ".join(pairs(word.misc).get(f"{kind}ToRedo", "") for word in words)


def check_spans(before, after):
    """Each span still has its letters, with none but those merged into it, or is in a reminder."""
    forms = [set(form) - set("+ ") for sentence in after for form in sentence.forms]
    left, now = set().union(*forms), spans(after)
    for kind, name, letters in spans(before):
        kept = set(letters) & left
        widest = set().union(*(form for form in forms if form & kept))
        same = [set(each[2]) - set("+ ") for each in now if each[:2] == (kind, name)]
        if kind in ("head", "CxnElt"):
            is_followed = any(new & kept for new in same) or (kind == "head" and not kept)
        else:
            is_followed = widest in same
        is_new_word = bool(letters) and not set(letters) - {"+"}
        waiting = reminded(after, "Entity" if kind == "head" else kind)
        assert is_followed or is_new_word or name in waiting, (kind, name, conllu.dumps(after))


def check_glosses(sentence):
    """A word has the glosses of just its own letters, or else a reminder of them."""
    for word in sentence.words:
        misc, letters = pairs(word.misc), re.sub("[^a-z]", "", word.form)
        for key in ("MSeg", "MGloss", "Gloss"):
            if key in misc:
                assert re.sub("[^a-z]", "", misc[key].lower()) == letters, conllu.dump(sentence)
            else:
                assert set(letters) <= set(misc.get(f"{key}ToRedo", "").lower())


def test_coreference_constructions_and_glosses_follow_or_are_left_to_redo(monkeypatch):
    # udapi sweeps all of memory after each reading, which can make this test take minutes.
    monkeypatch.setattr("udapi.core.basereader.gc.collect", lambda: 0)
    rng, made = random.Random(1), Counter()
    validator = Validator(output=None)
    assert validate(annotated()) == []
    for _ in range(120):
        parts = [annotated()]
        for _ in range(5):
            place = rng.randrange(len(parts))
            before = parts[place]
            word = rng.randint(1, len(before.words))
            form = before.forms[word - 1]
            cut = rng.randint(1, len(form))
            edit, *arguments = rng.choice(
                [
                    (edits.split_sentence, word),
                    (edits.merge_sentences, parts[(place + 1) % len(parts)]),
                    (edits.split_word, word, [form[:cut], form[cut:]]),
                    (edits.merge_words, word),
                    (edits.insert_word, word - rng.randint(0, 1), "+"),
                    (edits.delete_word, word),
                    (edits.group_words, word, word + 1),
                    (edits.ungroup_words, word),
                    (edits.mark_space, word, word),
                    (edits.mark_typo, word, f"{form[:cut]} {form[cut:]}"),
                ]
            )
            taken = 1 + (edit is edits.merge_sentences)
            if place + taken > len(parts):
                continue
            try:
                after = edit(before, *arguments)
            except WorkbenchError:
                continue
            made[edit.__name__] += 1
            results = list(after) if isinstance(after, tuple) else [after]
            check_spans(parts[place : place + taken], results)
            parts[place : place + taken] = results
            for result in results:
                check_glosses(result)
                found = CoreferenceCheck(is_excerpt=True).incidents(result, validator) or ()
                assert not [each.message for each in found if each.is_error()]
    assert len(made) == 10
