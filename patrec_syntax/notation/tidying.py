"""Undoing what editors, word processors and file systems do to the text of a grammar."""

import re
import unicodedata
from collections.abc import Mapping

INVISIBLE = dict.fromkeys("\xad\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff", "")
"""The soft hyphen, spaces of no width, and marks of direction."""
TYPESET = {
    **INVISIBLE,
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‘’‚", "'"),
    **dict.fromkeys("｜∣│", "|"),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("→⟶\uf0e0", "->"),
}
"""For a notation whose signs are all ASCII."""

_LITERAL = r"""(?<!\w)(?:"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)|/(?:\\.|[^/\\\n])++/"""
_CURLY = r"""[“”„](?:\\.|[^“”„"\\\n])*+[“”"]|[‘’‚](?:\\.|[^‘’‚'\\\n])*+[‘’']"""


def tidied(text: str, signs: Mapping[str, str]) -> str:
    """The text with these signs replaced, but for those inside quotes and regexes.

    >>> tidied("S → “a–b” ｜ '→'", TYPESET)
    'S -> "a–b" | \\'→\\''
    """
    if text.isascii() or not any(sign in text for sign in signs):
        return text

    def replaced(match: re.Match[str]) -> str:
        found = match[0]
        if len(found) == 1:
            return signs.get(found, found)
        return signs.get(found[0], found[0]) + found[1:-1] + signs.get(found[-1], found[-1])

    return re.sub(rf"{_LITERAL}|(?<!\w){_CURLY}|[{''.join(signs)}]", replaced, text)


def composed(text: str) -> str:
    """Letters joined with their accents, as in NFC. But a single character, such as the ohm sign, stays.

    >>> composed("e\\u0301 \\u2126") == "\\xe9 \\u2126"
    True
    """
    if unicodedata.is_normalized("NFC", text):
        return text
    kept = "".join(one for one in set(text) if not unicodedata.is_normalized("NFC", one))
    return re.sub(f"[^\n{kept}]+", lambda match: unicodedata.normalize("NFC", match[0]), text)
