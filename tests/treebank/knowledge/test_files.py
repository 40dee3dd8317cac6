import random
from itertools import pairwise

import pytest

from workbench.errors import WorkbenchError
from workbench.treebank.knowledge.facts import DictionaryEntry, Misspelling
from workbench.treebank.knowledge.files import facts_bytes, read_facts

BOOK = DictionaryEntry("کتاب", "کتاب", "NOUN", "Gender=Fem|Number=Sing")
GO = DictionaryEntry("", "go", "VERB", "")


@pytest.fixture
def read(tmp_path):
    def read(data, kind="dictionary", name="facts.txt"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_facts(tmp_path / name, kind)

    return read


@pytest.mark.parametrize(
    "data",
    [
        "form\tlemma\tupos\tfeats\nکتاب\tکتاب\tNOUN\tGender=Fem|Number=Sing\n\tgo\tVERB\n",
        "\ufeffMy words\r\n\r\nUPOS;Feats;Lemma;Form\r\nnoun;Number=Sing | Gender=Fem;کتاب;کتاب\r\n"
        ";;;\r\nVerb;;go;_\r\n",
        '"form","lemma","upos","feats",\r"کتاب ",کتاب,NOUN,Gender=Fem|Number=Sing,\r"",go,VERB,,\r',
        "```tsv\nform\tlemma\tupos\tfeats\nکتاب\tکتاب\tNOUN\tGender=Fem|Number=Sing\n"
        "\tgo\tVERB\n```\n",
        "word\tlemma\tPOS\tfeatures\nکتاب\tکتاب\tNOUN\tGender=Fem|Number=Sing\n\tgo\tVERB\t\n".encode(
            "utf-16"
        ),
    ],
)
def test_tables_as_people_save_them_read_alike(read, data):
    assert read(data) == ([BOOK, GO], [])


def test_a_quotation_mark_is_a_word_in_a_scripts_table(read):
    facts, _ = read('form\tlemma\tupos\n"\t"\tPUNCT\n""\t""\tPUNCT\nsaw\tsee\tVERB\n')
    assert [each.form for each in facts] == ['"', '""', "saw"]


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".xlsx"])
def test_any_words_come_back_as_they_were_written(read, suffix):
    chance = random.Random(0)
    words = ["".join(chance.choices("\"'=,;@-+#1aک", k=chance.randint(1, 4))) for _ in range(400)]
    pairs = dict.fromkeys(pairwise(words))
    facts = [Misspelling(form, correct) for form, correct in pairs]
    assert read(facts_bytes("spellings", facts, suffix), "spellings", f"f{suffix}") == (facts, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("form,upos\na,NOUN\nb,Noun2\n", "line 3: 'Noun2' is not a UPOS tag"),
        ("form,feats\na,Fem\n", "line 2: 'Fem' is not a feature"),
        ("form,feats\na,PronType=Int,Rel\n", "line 2: expected 2 cells, found 3"),
        ("form,upos\n,NOUN\n", "line 2: an entry needs a form or a lemma"),
        ("form,form\na,b\n", "line 1: two columns are called form"),
        ("form,upos\n#NAME?,X\n", "line 2: the spreadsheet took a cell for a formula"),
        ("form,upos\n????,X\n???,X\n", "line 2: its letters have been replaced by ?"),
        ("cat\tcat\tNOUN\n", "line 1: expected a header that names the columns"),
        ("<lift><entry>\n</lift>", "line 2: this LIFT file is damaged"),
        ('<!DOCTYPE lift [<!ENTITY a "aa">]><lift>&a;</lift>', "line 1: this defines an XML"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, text, message):
    with pytest.raises(WorkbenchError) as refusal:
        read(text)
    assert f"facts.txt, {message}" in str(refusal.value)


def test_what_is_not_read_is_said(read):
    assert read("form,count,correct\nteh,3,the\nxyz,2,\nlol,1,lol\n", "spellings") == (
        [Misspelling("teh", "the"), Misspelling("lol", "lol")],
        ["These columns were not read: count.", "Left out, with no spelling given: 1 form."],
    )


def test_lift_gives_lemmas_and_only_certain_tags(read):
    def entry(word, *categories, inside=""):
        senses = "".join(f'<sense><grammatical-info value="{c}"/></sense>' for c in categories)
        unit = f"<lexical-unit><form><text>{word}</text></form></lexical-unit>"
        return f"<entry>{unit}{inside}{senses}</entry>"

    facts, notes = read(
        '<?xml version="1.0"?>\n<!-- A note. -->\n<lift>'
        + entry("saw", "Noun", "Transitive verb")
        + entry("this", "Demonstrative", inside="<variant><form><text>dis</text></form></variant>")
        + entry("ed", "Verb", inside='<trait name="morph-type" value="suffix"/>')
        + "</lift>"
    )
    assert [fact[:3] for fact in facts] == [
        ("", "saw", "NOUN"),
        ("", "saw", "VERB"),
        ("", "this", ""),
        ("dis", "this", ""),
    ]
    assert notes[0] == "Left out, as affixes or phrases: 1 headword."
    assert notes[1].endswith("Demonstrative (1).")


def test_a_real_dictionary_from_flex(shared):
    facts, _ = read_facts(shared / "field/apalai.lift", "dictionary")
    assert DictionaryEntry("", "ywy", "PRON") in facts
    assert len(facts) == 118
