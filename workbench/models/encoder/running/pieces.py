"""The encoder's own tokenizer, which cuts words into pieces, and the windows that it reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from workbench.models.arrays import Array
from workbench.models.spelling import LINK, normalise

#: These options keep transformers from going online, and from running a model's own code.
SAFELY = {"local_files_only": True, "trust_remote_code": False}
#: The transformer reads at most so many pieces at once.
_WINDOW = 500
#: Of a word with more pieces than this, only the first and the last few are read.
_PIECES_PER_WORD = 8
_LETTERS_PER_WORD = 100
#: So many waiting inputs are tried for the room that is left in a batch.
_LOOK_AHEAD = 40


class Pieces:
    def __init__(self, folder: Path, config: Mapping[str, Any]) -> None:
        self._tokenizer, unknown, mask = _load(folder, config)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A user's "</s>" is text.
        self._tokenizer.encode_special_tokens = True
        self._unknown: int = self._tokenizer.token_to_id(unknown) or 0
        self.mask: int | None = self._tokenizer.token_to_id(mask)
        self.opening, self.closing = self._tokenizer.encode("").ids
        self.window: int = min(_WINDOW, config.get("max_position_embeddings", 512) - 4)

    def check_fit(self, rows: int) -> None:
        """Refuse a model that has only so many `rows` in its table of pieces."""
        if self._tokenizer.id_to_token(rows) is not None:
            raise ValueError("Its tokenizer has more pieces than its weights, so it is another's.")

    def of_sentences(self, sentences: Sequence[Sequence[str]]) -> list[tuple[list[int], Array]]:
        """For each sentence, the numbers of its pieces, and how many of them each word has."""
        spelt = self._of_words({form for forms in sentences for form in forms})
        return [
            (
                [piece for form in forms for piece in spelt[form]],
                np.array([len(spelt[form]) for form in forms]),
            )
            for forms in sentences
        ]

    def _of_words(self, forms: set[str]) -> dict[str, list[int]]:
        """The numbers of each form's pieces. Every form gets at least one."""
        # A link is a dozen pieces of noise, which cost as much to read as a dozen words.
        texts = ["http" if normalise(form) == LINK else form[:_LETTERS_PER_WORD] for form in forms]
        split = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        half = _PIECES_PER_WORD // 2
        return {
            form: each.ids[:half] + each.ids[half:][-half:] or [self._unknown]
            for form, each in zip(forms, split, strict=True)
        }

    def of_text(self, text: str) -> tuple[list[int], Array]:
        """The numbers of a raw text's pieces, and the place among them of each character's."""
        split = self._tokenizer.encode(text, add_special_tokens=False)
        starts = np.maximum.accumulate([start for start, _ in split.offsets] or [0])
        owners = np.maximum(starts.searchsorted(np.arange(len(text)), "right") - 1, 0)
        return split.ids or [self._unknown], owners

    def framed(self, ids: Sequence[int]) -> list[int]:
        return [self.opening, *ids, self.closing]

    def windows(self, ids: Sequence[int]) -> Iterator[tuple[list[int], range]]:
        """Overlapping inputs, each with the places in it that have context enough to keep."""
        done, margin, size = 0, self.window // 4, self.window
        while done < len(ids):
            start = max(0, min(done - margin, len(ids) - size))
            end = len(ids) if start + size >= len(ids) else start + size - margin
            yield self.framed(ids[start : start + size]), range(1 + done - start, 1 + end - start)
            done = end


def batches(sizes: Sequence[int], order: Iterable[int], most: int) -> Iterator[list[int]]:
    """The places of the `sizes`, nearly in this order, in batches that add up to nearly `most`."""
    # The next place is the last of this list, from where it is quick to take.
    waiting = list(order)[::-1]
    while waiting:
        batch: list[int] = []
        room = most
        for place in reversed(range(max(0, len(waiting) - _LOOK_AHEAD), len(waiting))):
            if (size := sizes[waiting[place]]) <= room or not batch:
                batch.append(waiting.pop(place))
                room -= size
        yield batch


def _load(folder: Path, config: Mapping[str, Any]) -> tuple[Tokenizer, str, str]:
    """The tokenizer, and its marks for an unknown piece and for a hidden one."""
    if config.get("model_type") == "xlm-roberta" and (folder / "tokenizer.json").is_file():
        # This family's file says everything, and transformers would take seconds to rebuild it.
        return Tokenizer.from_file(str(folder / "tokenizer.json")), "<unk>", "<mask>"
    import transformers

    found = transformers.AutoTokenizer.from_pretrained(folder, add_prefix_space=True, **SAFELY)
    return found.backend_tokenizer, found.unk_token or "", found.mask_token or ""
