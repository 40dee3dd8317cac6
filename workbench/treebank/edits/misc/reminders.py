"""A reminder keeps a value that an edit could not bring up to date, until the user has redone it.

It is an item of MISC such as `GlossToRedo=not.saw`, or for a comment `# to_redo = text_en`. Being
part of the sentence, it is stored, undone, synced and exported with it.
"""

from collections.abc import Iterable

from workbench.treebank.edits.values import items, joined, misc_value, put_misc
from workbench.treebank.sentence import Sentence, Word

SUFFIX = "ToRedo"
COMMENT = "to_redo"
#: The reminder with this name holds the tags of a clitic or affix that was merged into its host.
LOST_TAGS = "Tags"
_BETWEEN = "; "


def remind(row: Word, key: str, value: str) -> None:
    """Note, in place, that this value of an item has to be redone."""
    earlier = misc_value(row, key + SUFFIX)
    values = [*(earlier.split(_BETWEEN) if earlier else ()), *value.split(_BETWEEN)]
    put_misc(row, key + SUFFIX, _BETWEEN.join(dict.fromkeys(values)))


def reminders_of(row: Word) -> dict[str, str]:
    """Map the name of each item that is to be redone to its old value."""
    if SUFFIX not in row.misc:
        return {}
    parts = (item.partition("=") for item in items(row.misc))
    return {key.removesuffix(SUFFIX): value for key, _, value in parts if is_reminder(key)}


def is_reminder(key: str) -> bool:
    return key.endswith(SUFFIX) and key != SUFFIX


def dismiss(row: Word) -> None:
    """Remove, in place, all of a row's reminders."""
    row.misc = joined(i for i in items(row.misc) if not is_reminder(i.partition("=")[0]))


def dismiss_redone(old: Word, new: Word) -> None:
    """Remove, in place, the reminders of what has just been given a new value."""
    for key in reminders_of(new):
        if key == LOST_TAGS:
            is_redone = new.feats != old.feats
        else:
            is_redone = misc_value(new, key) not in (None, misc_value(old, key))
        if is_redone:
            put_misc(new, key + SUFFIX, None)


def sentence_reminders(sentence: Sentence) -> list[str]:
    """Return the names of the comments and layers of the whole sentence that are to be redone."""
    names = (name.strip() for name in (sentence.comment(COMMENT) or "").split(","))
    return [name for name in names if name]


def set_sentence_reminders(sentence: Sentence, names: Iterable[str]) -> None:
    if (wanted := list(dict.fromkeys(names))) != sentence_reminders(sentence):
        sentence.set_comment(COMMENT, ", ".join(wanted) or None)


def remind_of_sentence(sentence: Sentence, names: Iterable[str]) -> None:
    set_sentence_reminders(sentence, [*sentence_reminders(sentence), *names])
