"""User names, e-mail addresses and links. The keys of repeats, which are stored, rest on these."""

import re

#: What anonymising puts in the place of each group of `PATTERN`.
STAND_INS = {"url": "URL", "email": "EMAIL", "user": "@USER"}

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
