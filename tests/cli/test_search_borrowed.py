from workbench.assets import asset


def test_borrowed_trees_are_searched_only_when_asked(run):
    theirs = asset("sample_data/english") / "dev.conllu"
    run("new", "p.treebank", "--sample", "urdu")
    refusal = run("search", "p.treebank", "the", "--borrowed", succeeds=False)
    assert "borrowed trees" in refusal.err
    run("import", "p.treebank", theirs, "--as", "borrowed")
    in_file = run("search", theirs, "the", "--count").out
    assert int(in_file) > 0
    assert run("search", "p.treebank", "the", "--count", "--borrowed").out == in_file
    assert run("search", "p.treebank", "the", "--count").out == "0\n"
