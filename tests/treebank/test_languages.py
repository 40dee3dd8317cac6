import pytest

from workbench.errors import WorkbenchError
from workbench.treebank.languages import language_code, languages


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        *[(typed, "ur") for typed in ("Urdu", " urdu ", "URDU", "ur", "UR", "urd", "Urdu (ur)")],
        ("Greek", "el"),
        ("Punjabi", "pa"),
        ("Saraiki", "skr"),
        ("Swahili", "sw"),
        ("ga", "ga"),
        ("Ga", "gaa"),
        ("qaa", "qaa"),
        ("", ""),
    ],
)
def test_a_name_or_a_code_gives_uds_code(typed, code):
    assert language_code(typed) == code


def test_every_title_reads_back():
    assert [language_code(title) for title in languages().values()] == list(languages())


@pytest.mark.parametrize(("typed", "offer"), [("Urdoo", r"Urdu \(ur\)"), ("Bari", r"\(bfa\)")])
def test_a_doubtful_name_is_refused_with_offers(typed, offer):
    with pytest.raises(WorkbenchError, match=offer):
        language_code(typed)
