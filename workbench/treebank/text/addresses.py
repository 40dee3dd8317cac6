"""User names, addresses, links and private numbers.

The stored keys of repeats rest on these. A change to `PATTERN` would change every kind of key,
and a change to the others only `Keys.words`.
"""

import re

#: What anonymising puts in the place of each group of these patterns.
STAND_INS = {
    "url": "URL",
    "email": "EMAIL",
    "mistyped": "EMAIL",
    "user": "@USER",
    "phone": "PHONE",
    "number": "IDNUMBER",
}

#: For the `regex` package. Repeats that can fail after reading ahead are bounded, which keeps
#: the scan linear.
PATTERN = r"""(?x:
      (?<email> [\w.+\-]{1,64}+ @ (?: [\w\-]{1,63}+ \. ){1,5}
                (?: [a-z]{2,12} | [A-Z]{2,3} | Com ) \b )
    | (?<url> (?: (?i: (?:https?|ftp):// | \bwww\.(?=\w) )
                | \b (?: [a-zA-Z0-9\-]{1,63}+ \. ){1,4}
                  (?: [a-z]{2,6} (?= /\w ) | (?i: com|org|net|edu|gov|info ) \b
                    | (?: io|tv|uk|pk|ie|eu ) \b ) )
              (?: [^\s"<>]* [\w/=…] )? )
    | (?<user> [@＠] \p{Cf}{0,9}+ \w++ (?: [.\-@] [a-zA-Z0-9_]++ )*+ )
)"""
#: Quick, and found in any text that holds one.
HINT = re.compile(r"[@＠]|://|\.\w")

#: A phone number, also for `regex`: with a country code, with a leading zero, North American, or
#: a bare run of digits. Dates, round amounts and the longer ids of posts are none.
PHONE = r"""(?x: (?<! [\da-zA-Z_+] | \d[.,:/\-] ) (?<phone>
      \+ \d (?: [\ \-.()]{0,2} \d ){7,14}
    | (?! \d\d? - \d\d? - \d\d ) \(? [0٠۰०০] (?: [\ \-()]{0,2} \d ){8,13}
    | 0\d (?: [.\-] \d\d ){4}
    | (?: 1[\ \-] )? (?: \( \d{3} \) \ ? | \d{3} [\ \-.] ) \d{3} [\ \-.] \d{4}
    | \d{10,12} (?<! [0٠۰०০]{3} ) | [6-9]\d{4} [\ \-] \d{5} (?<! 000 )
) (?<! \ \d ) (?! [\da-zA-Z] | [.,:/]\d ) )"""

#: Numbers that `PHONE` misses: in a list, run into a word, or grouped in some other way. Also
#: those of identity cards and bank accounts. The lookbehind leaves decimal fractions alone.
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
#: An address at one of `MAILBOXES`, mistyped or spaced out as in `sana@gmail,com`.
MISTYPED_EMAIL = rf"""(?xi: (?<mistyped> (?<! [\w.+\-@] ) [a-z0-9][a-z0-9_.+\-]{{0,63}}+
    (?: \ ? @ \ ? {MAILBOXES} (?: \ ? [,.] \ ? | \ )? com | @ {MAILBOXES} (?! \.\w ) ) \b ) )"""
#: Quick, and found in any text that holds a `PHONE` or one of `MORE_NUMBERS`.
NUMBER_HINT = re.compile(r"\d(?:[ \-–—‐‑−_./()]{0,3}\d){7}")
