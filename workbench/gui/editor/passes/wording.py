"""These texts say which layer the Editor shows, and what Enter will do."""

from workbench.gui.editor.state import EditorState
from workbench.treebank.layers import Layer, checked_layers

_KEYS = {
    Layer.WORDS: "S split  ·  M merge  ·  Y typo  ·  G stray space  ·  E retype",
    Layer.TAGS: "N least sure word  ·  6–9 take a fix  ·  T tag  ·  F features  ·  L lemma",
    Layer.ARCS: "N least sure word  ·  1–5 take a fix  ·  H any head  ·  R relation",
}


def layer_hint(state: EditorState, layer: Layer) -> str:
    if not state.is_asking:
        return f"Enter checks the {layer} only  ·  {_KEYS[layer]}  ·  Ctrl+P another pass"
    if layer is Layer.WORDS:
        return f"The words are in doubt, so they come first.  Enter checks them  ·  {_KEYS[layer]}"
    return f"Enter confirms the tags of all words marked “?”  ·  {_KEYS[layer]}"


def go_on_text(state: EditorState) -> str:
    if not state.layer:
        return "Confirm word and go on" if state.is_asking else "Accept and go on"
    if state.is_asking and state.layer is Layer.TAGS:
        return "Confirm marked tags"
    return f"Check {state.layer} and go on"


def layers_done(state: EditorState) -> str:
    """Name the checked layers of an unfinished sentence, as "words ✓ tags ✓"."""
    checked = checked_layers(state.sentence, state.session.knowledge.unannotated)
    return "" if state.correction.is_gold else " ".join(f"{layer} ✓" for layer in checked)
