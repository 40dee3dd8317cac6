"""What the anonymiser seeks in running text: user names, addresses, links and private numbers.

It takes more for an address than the tokenizer does, since it should rather hide too much than too
little. An anonymised post must still repeat its original, so it may hide nothing that the keys of
repeats keep. That is why the patterns of private numbers are the frozen ones themselves.
"""

from workbench.treebank.text import frozen
from workbench.treebank.text.tokens import (
    ANY_DOMAIN,
    COUNTRY_DOMAINS,
    GENERIC_DOMAINS,
    HOST_PART,
    MENTION_SIGNS,
    SCHEME,
    one_of,
)

#: Anonymising puts these in the place of the groups of the patterns below.
STAND_INS = {
    "url": "URL",
    "email": "EMAIL",
    "mistyped": "EMAIL",
    "user": "@USER",
    "phone": "PHONE",
    "number": "IDNUMBER",
}

#: This finds an e-mail address, a link or a mention, with the `regex` package. Repeats that can
#: fail after reading ahead are bounded, which keeps the scan linear.
PATTERN = rf"""(?x:
      (?<email> [\w.+\-]{{1,64}}+ @ (?: [\w\-]{{1,63}}+ \. ){{1,5}}
                (?: [a-z]{{2,12}} | [A-Z]{{2,3}} | Com ) \b )
    | (?<url> (?: (?i: {SCHEME} // | \bwww\.(?=\w) )
                | \b {HOST_PART}{{1,4}}
                  (?: {ANY_DOMAIN} (?= /\w ) | (?i: {one_of(GENERIC_DOMAINS)} ) \b
                    | {one_of(COUNTRY_DOMAINS)} \b ) )
              (?: [^\s"<>]* [\w/=…] )? )
    | (?<user> [{MENTION_SIGNS}] \p{{Cf}}{{0,9}}+ \w++ (?: [.\-@] [a-zA-Z0-9_]++ )*+ )
)"""
#: This finds all of those, mistyped e-mail addresses, and private numbers.
PRIVATE_PATTERN = f"{PATTERN}|{frozen.MISTYPED_EMAIL}|{frozen.PHONE}|{frozen.MORE_NUMBERS}"
#: This is quick to seek, and is found in any text that holds a match of `PATTERN`.
HINT = frozen.ADDRESS_HINT


def may_hold_private(text: str) -> bool:
    """A quick test, which is true of any text that holds a match of `PRIVATE_PATTERN`."""
    return HINT.search(text) is not None or frozen.NUMBER_HINT.search(text) is not None
