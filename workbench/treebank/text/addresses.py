"""User names, addresses, links and phone numbers. The stored keys of repeats rest on these."""

import re

#: What anonymising puts in the place of each group of `PATTERN` and `PHONE`.
STAND_INS = {"url": "URL", "email": "EMAIL", "user": "@USER", "phone": "PHONE"}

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
PHONE_HINT = re.compile(r"\d(?:[ \-.()]{0,2}\d){7}")
