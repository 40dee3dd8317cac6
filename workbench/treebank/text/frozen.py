"""The letters and addresses from which stored values were made. Never change anything here.

Projects and models hold the keys of repeats, projects hold folded text, and tokenizers hold hashes
of folded letters. A value that is to be compared with one of those must be made in the same way,
even after `letters.py` or `tokens.py` has changed. All other code uses those two modules.
"""

import re
import unicodedata

# These are the tatweel, the soft hyphen, joiners, direction marks and variation selectors.
_UNSEEN = re.compile("[\u0640\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
# These letters look the same and differ by keyboard.
_SAME = (("ي", "ی"), ("ى", "ی"), ("ك", "ک"), ("ه", "ہ"), ("’", "'"), ("“", '"'), ("”", '"'))
# A writer may leave out these vowel and cantillation marks of Hebrew, Arabic and Syriac.
_VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670"
    "\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8\u06ea-\u06ed\u0711\u0730-\u074a]"
)
_ALIKE = dict(zip("ةۃەۀۂأإٱ٠١٢٣٤٥٦٧٨٩", "ہہہہہااا۰۱۲۳۴۵۶۷۸۹", strict=True)) | {"ۓ": "ئے"}
_ALIKE_LETTER = re.compile(f"[{''.join(_ALIKE)}]")
#: The keys of repeats also take these letters for one, as a table for `str.translate`.
KEY_LOOK_ALIKES = str.maketrans("ھةۃەٱي", "ہہہہای")
#: Inside a word, ے is a way to type ی. At the end it is another vowel.
INNER_BARREE = re.compile("ے(?=[^ ])")
#: The keys leave out the marks whose Unicode names begin so. Other marks spell another word.
OPTIONAL_MARKS = ("ARABIC", "HEBREW", "SYRIAC", "VARIATION")

#: The keys of repeats leave out these e-mail addresses, links and mentions. Like the other patterns
#: that are given as text, it is for the `regex` package.
ADDRESS = r"""(?x:
      (?<email> [\w.+\-]{1,64}+ @ (?: [\w\-]{1,63}+ \. ){1,5}
                (?: [a-z]{2,12} | [A-Z]{2,3} | Com ) \b )
    | (?<url> (?: (?i: (?:https?|ftp):// | \bwww\.(?=\w) )
                | \b (?: [a-zA-Z0-9\-]{1,63}+ \. ){1,4}
                  (?: [a-z]{2,6} (?= /\w ) | (?i: com|org|net|edu|gov|info ) \b
                    | (?: io|tv|uk|pk|ie|eu ) \b ) )
              (?: [^\s"<>]* [\w/=…] )? )
    | (?<user> [@＠] \p{Cf}{0,9}+ \w++ (?: [.\-@] [a-zA-Z0-9_]++ )*+ )
)"""
#: This is quick to seek, and is found in any text that holds an `ADDRESS`.
ADDRESS_HINT = re.compile(r"[@＠]|://|\.\w")

#: A phone number has a country code or a leading zero, or is North American, or is a bare run of
#: digits. Dates, round amounts and the longer ids of posts are not phone numbers.
PHONE = r"""(?x: (?<! [\da-zA-Z_+] | \d[.,:/\-] ) (?<phone>
      \+ \d (?: [\ \-.()]{0,2} \d ){7,14}
    | (?! \d\d? - \d\d? - \d\d ) \(? [0٠۰०০] (?: [\ \-()]{0,2} \d ){8,13}
    | 0\d (?: [.\-] \d\d ){4}
    | (?: 1[\ \-] )? (?: \( \d{3} \) \ ? | \d{3} [\ \-.] ) \d{3} [\ \-.] \d{4}
    | \d{10,12} (?<! [0٠۰०০]{3} ) | [6-9]\d{4} [\ \-] \d{5} (?<! 000 )
) (?<! \ \d ) (?! [\da-zA-Z] | [.,:/]\d ) )"""

#: `PHONE` misses numbers that are in a list, run into a word, or grouped in some other way. This
#: finds them, and those of identity cards and bank accounts. It leaves decimal fractions alone.
MORE_NUMBERS = r"""(?x: (?<! \d | (?<!\d) \d{1,3} [.,] ) (?:
      (?<number> \d{5} [\ \-–] \d{7} [\-–] \d | [1-9۱-۹١-٩]\d{12} (?<! [0٠۰]{3} )
        | \d{4} (?: [\ \-] \d{4} ){3} (?<! (?: [\ \-] (?:1\d|20) \d\d ){3} | 000 )
        | \d{3} - \d\d - \d{4}
        | \b [A-Z]{2} \d\d (?= (?: \ ? [A-Z] ){0,4} (?: \ ? \d ){8} )
          (?: [A-Z\d]{11,30} | (?: \ [A-Z\d]{4} ){3,7} (?: \ \d{1,3} \b )? ) )
    | (?<phone> (?: \+ | [0٠۰०০] ) \d{9,13}
        | [0٠۰०০] \d{1,4} (?: \ ? [\-–—‐‑−_./] \ ? ) \d{6,8}
        | \+? (?: \(? \d{1,4} \)? (?: \ ? [\-–—‐‑−_] \ ? | \ ) ){1,2} \d{7,10} (?<! [0٠۰०০]{3} )
        | (?! \d\d? \W \d\d? \W \d\d ) (?: \+ | [0٠۰०০] ) \d{1,4}
          (?: [\ \-–—‐‑−_.] \d{3,4} ){2,3} (?<! [0٠۰०০]{3} )
        | \d{3} [/)] \ ? \d{3} - \d{4}
        | (?: (?<= \d{4} [,/] ) | (?= \d++ [,/] \d{4} ) ) \d{10,12} (?<! [0٠۰०০]{3} ) )
) (?! \d ) )"""
MAILBOXES = "(?:gmail|yahoo|hotmail|outlook|icloud)"
#: This is an address at one of `MAILBOXES`, mistyped or spaced out as in `sana@gmail,com`.
MISTYPED_EMAIL = rf"""(?xi: (?<mistyped> (?<! [\w.+\-@] ) [a-z0-9][a-z0-9_.+\-]{{0,63}}+
    (?: \ ? @ \ ? {MAILBOXES} (?: \ ? [,.] \ ? | \ )? com | @ {MAILBOXES} (?! \.\w ) ) \b ) )"""
#: This is quick to seek, and is found in any text that holds a `PHONE` or one of `MORE_NUMBERS`.
NUMBER_HINT = re.compile(r"\d(?:[ \-–—‐‑−_./()]{0,3}\d){7}")


def fold(text: str) -> str:
    """Text without the differences that a reader would not call a different wording."""
    if text.isascii():
        return text.lower()
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).casefold()
    for letter, usual in _SAME:
        text = text.replace(letter, usual)
    return text


def fold_loosely(text: str) -> str:
    """As `fold`, without vowel marks, and with one letter for those that look alike."""
    text = fold(text)
    return _ALIKE_LETTER.sub(lambda found: _ALIKE[found[0]], _VOWEL_MARKS.sub("", text)) or text
