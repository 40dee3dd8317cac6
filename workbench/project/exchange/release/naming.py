"""This module gives UD's name for a treebank, since its checks know a language only by that."""

import re
import unicodedata

from workbench.treebank.languages import languages

#: These are the languages whose name in UD is not the start of their name in ISO 639.
_UD_NAMES = {
    "ab": "Abkhaz",
    "aii": "Assyrian",
    "ajp": "South Levantine Arabic",
    "aln": "Gheg",
    "arh": "Ika",
    "bal": "Balochi",
    "bav": "Babungo",
    "bxr": "Buryat",
    "cgg": "Kiga",
    "ckt": "Chukchi",
    "cpg": "Cappadocian",
    "ctn": "Chintang",
    "cu": "Old Church Slavonic",
    "cux": "Cuicatec",
    "el": "Greek",
    "eme": "Teko",
    "ess": "Yupik",
    "fy": "Frisian",
    "gcd": "Yukulta",
    "gqa": "Ga",
    "gsw": "Alemannic",
    "ht": "Haitian Creole",
    "huv": "Huave",
    "jaa": "Madi",
    "kfx": "Kullvi",
    "kmr": "Northern Kurdish",
    "ky": "Kyrgyz",
    "lez": "Lezgian",
    "lus": "Mizo",
    "lzh": "Classical Chinese",
    "mjl": "Mandyali",
    "mov": "Mojave",
    "mxx": "Mauka",
    "ndg": "Ndengeleko",
    "nds": "Low Saxon",
    "nhi": "Western Sierra Puebla Nahuatl",
    "nmf": "Naga",
    "nyn": "Nkore",
    "or": "Odia",
    "orv": "Old East Slavic",
    "pa": "Punjabi",
    "pal": "Middle Persian",
    "pay": "Pesh",
    "pcm": "Naija",
    "pgl": "Archaic Irish",
    "pra": "Prakrit",
    "pro": "Old Occitan",
    "prx": "Purki",
    "ps": "Pashto",
    "qaf": "Maghrebi Arabic French",
    "qee": "Spanish English",
    "qfn": "Frisian Dutch",
    "qhe": "Hindi English",
    "qpm": "Pomak",
    "qtd": "Turkish German",
    "qte": "Telugu English",
    "qti": "Turkish English",
    "rmc": "Central Romani",
    "sab": "Bokota",
    "say": "Zaar",
    "shp": "Shipibo Konibo",
    "sme": "North Sami",
    "tdt": "Tetun",
    "ug": "Uyghur",
    "umo": "Balatipone",
    "urb": "Kaapor",
    "usp": "Uspanteko",
    "wuu": "Shanghainese",
    "xmf": "Megrelian",
    "yrl": "Nheengatu",
    "yue": "Cantonese",
    "zza": "Zazaki",
}


def repository_name(language: str, name: str) -> str:
    """Return a name such as UD_Urdu-Tweets, for the code ur and the name Tweets."""
    title = _UD_NAMES.get(language) or languages().get(language, language)
    plain = unicodedata.normalize("NFKD", title.partition(" (")[0].replace("-", " "))
    letters = re.sub("[^A-Za-z ]", "", plain).replace(" ", "_")
    return f"UD_{letters}-{name[0].upper()}{name[1:]}"
