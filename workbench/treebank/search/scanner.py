"""This module cuts a Grew pattern into tokens, and points at the place of a syntax error."""

from typing import NamedTuple, NoReturn

import regex

from workbench.errors import WorkbenchError

_TOKEN = regex.compile(
    r"""
      (?<skip>   [^\S\n]+ | \p{Cf}+ | %[^\n]* )
    | (?<regex>  re" (?: [^"\\\n] | \\. )*+ " | / (?: [^/\\\n] | \\. )++ / i? )
    | (?<string> " (?: [^"\\\n] | \\. )*+ " | “ [^”\n]*+ ” )
    | (?<name>   [0-9]+\.[0-9]+ | \w (?: \w | [-@$](?=\w) )*+ \$? )
    | (?<sign>   ->> | -> | -\[ | \]-> | << | >> | <> | >< | <= | >= | [\n{}()\[\];,|=!<>.:^*\-] )
    """,
    regex.VERBOSE,
)


class PatternError(WorkbenchError):
    """A pattern has a syntax error at `offset`, which counts its characters from 0."""

    def __init__(self, pattern: str, offset: int, cause: str) -> None:
        start = pattern.rfind("\n", 0, offset) + 1
        line = pattern.count("\n", 0, offset) + 1
        self.offset, self.column, self.cause = offset, offset - start + 1, cause
        place = f"Line {line}, column" if "\n" in pattern.strip() else "Column"
        self.summary = f"{place} {self.column} of the pattern: {cause}."
        shown = pattern[max(start, offset - 60) :].partition("\n")[0][:100].expandtabs(1)
        super().__init__(f"{self.summary}\n  {shown}\n  {' ' * min(offset - start, 60)}^")


class Token(NamedTuple):
    #: This is "name", "string", "regex", "sign" or "end".
    kind: str
    text: str
    offset: int
    starts_line: bool


class Scanner:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._tokens: list[Token] = []
        self._place = offset = 0
        starts_line = False
        while offset < len(pattern):
            if not (found := _TOKEN.match(pattern, offset)):
                sign = pattern[offset]
                cause = (
                    "this quote is not closed"
                    if sign in '"“/'
                    else f'{sign!r} must be inside double quotes, as in form="{sign}"'
                )
                raise PatternError(pattern, offset, cause)
            if found[0] == "\n":
                starts_line = True
            elif found.lastgroup != "skip":
                self._tokens.append(Token(str(found.lastgroup), found[0], offset, starts_line))
                starts_line = False
            offset = found.end()
        self._tokens.append(Token("end", "", len(pattern.rstrip()), starts_line=False))

    def edge_names(self) -> set[str]:
        """Return every `e` of an `e: A -> B`, since an earlier clause may already use the name."""
        texts = [token.text for token in self._tokens]
        return {
            name
            for name, colon, arrow in zip(texts, texts[1:], texts[3:], strict=False)
            if colon == ":" and arrow in ("->", "-[")
        }

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._place + ahead, len(self._tokens) - 1)]

    def take(self, kind: str, wanted: str) -> Token:
        if (token := self.peek()).kind != kind:
            self.expected(wanted)
        self._place += 1
        return token

    def accept(self, *texts: str) -> str | None:
        """Pass over the next token if it is one of these, and say which."""
        if (text := self.peek().text) not in texts:
            return None
        self._place += 1
        return text

    def require(self, *texts: str) -> str:
        return self.accept(*texts) or self.expected(" or ".join(f"“{text}”" for text in texts))

    def expected(self, wanted: str) -> NoReturn:
        token = self.peek()
        found = "the pattern ends" if token.kind == "end" else f"found “{token.text[:30]}”"
        self.fail(token, f"expected {wanted} but {found}")

    def fail(self, token: Token, cause: str) -> NoReturn:
        raise PatternError(self._pattern, token.offset, cause)
