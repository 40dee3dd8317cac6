from pathlib import Path
from zipfile import ZipFile

from workbench.models.storage import load_model
from workbench.treebank.io import conllu


def test_a_model_trained_with_tables_follows_them(run, trees):
    conllu.write(Path("train.conllu"), trees[:10])
    Path("words.csv").write_text("form,lemma,upos,feats\nzorp,zarp,INTJ,\n")
    Path("typos.tsv").write_text("form\tcorrect\nteh\tthe\n")
    Path("text.txt").write_text("I saw teh zorp .\n")
    tables = "--dictionary", "words.csv", "--spellings", "typos.tsv", "--language", "English"
    run("train", "train.conllu", "--parser", "quick", *tables, "-o", "m.model")
    run("parse", "m.model", "text.txt", "-o", "out.conllu")
    words = conllu.read(Path("out.conllu"))[0].words
    assert (words[3].lemma, words[3].upos) == ("zarp", "INTJ")
    known = load_model(Path("m.model")).knowledge
    assert (known.language, list(known.spellings)) == ("en", [("teh", "the")])


def test_a_private_word_that_only_a_table_has_stays_out_of_the_model(run, trees):
    conllu.write(Path("en_x-ud-train.conllu"), trees[:10])
    rows = "@zarqa_k,zarqa_k,PROPN\nwww.zarqa.com/x,www.zarqa.com/x,X\n03001234567,,NUM\n"
    Path("words.csv").write_text(f"form,lemma,upos\n{rows}")
    Path("typos.csv").write_text("form,correct\n@zarqak,@zarqa_k\n")
    tables = "--dictionary", "words.csv", "--spellings", "typos.csv"
    run("train", "en_x-ud-train.conllu", "--parser", "quick", *tables, "-o", "m.model")
    with ZipFile("m.model") as archive:
        contents = archive.read("model.json").decode()
    assert not any(word in contents for word in ("zarqa", "aqraz", "03001234567"))
    assert load_model(Path("m.model")).knowledge.language == "en"


def test_a_table_is_imported_whole_or_not_at_all_and_exported_again(run):
    run("new", "p.treebank")
    Path("words.csv").write_text("form,upos\ncat,NOUN\ndog,NOON\n")
    refusal = run("import", "p.treebank", "words.csv", "--as", "dictionary", succeeds=False).err
    assert "words.csv, line 3" in refusal
    Path("words.csv").write_text("form,upos\ncat,NOUN\n")
    assert (
        "Added 1 dictionary" in run("import", "p.treebank", "words.csv", "--as", "Dictionary").err
    )
    run("export", "p.treebank", "--as", "dictionary", "-o", "out.tsv")
    assert Path("out.tsv").read_text() == "form\tlemma\tupos\tfeats\ncat\t\tNOUN\t\n"
    assert "Undone: Import words.csv" in run("undo", "p.treebank").err


def test_the_folders_change_is_offered_and_what_it_replaces_is_in_the_bin(run, trees):
    Path("ud").mkdir()
    conllu.write(Path("ud/trees.conllu"), trees[:2])
    run("sync", "p.treebank", "ud")
    Path("r.grs").write_text("rule names { pattern { X [upos=PROPN] } }")
    run("import", "p.treebank", "r.grs", "--as", "rules")
    run("sync", "p.treebank", "ud")
    rules = Path("ud/not-to-release/language/rules.grs")
    rules.write_text(rules.read_text().replace("PROPN", "NOUN"))
    assert "waiting for you: 1 rule" in run("sync", "p.treebank", "ud", succeeds=False).err
    assert run("offers", "p.treebank").out.startswith("1\tthe folder\treplace a rule\tnames")
    run("offers", "p.treebank", "1", "--accept")
    assert "in step" in run("sync", "p.treebank", "ud").err
    name = run("bin", "p.treebank").out.split("\t")[0]
    assert "Put back 1 rule" in run("bin", "p.treebank", name, "--restore").out
    run("sync", "p.treebank", "ud")
    assert "PROPN" in rules.read_text()
