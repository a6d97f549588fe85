"""Undoing what editors, word processors and file systems do to the text of a grammar."""

import re
from typing import Literal
from unicodedata import is_normalized, normalize

Notation = Literal["patrec", "nltk", "lark"]

# Spaces of no width separate words. The soft hyphen, marks of direction and the word joiner do not.
_INVISIBLE = {
    **dict.fromkeys("\u200b\ufeff", " "),
    **dict.fromkeys("\xad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060", ""),
}
_TYPESET = {
    **_INVISIBLE,
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‘’‚", "'"),
    **dict.fromkeys("｜∣│", "|"),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("→⟶\uf0e0", "->"),
}
_CURLY = r"""(?<!\w)(?:[“”„](?:\\.|[^“”„"\\\n])*+[“”"]|[‘’‚](?:\\.|[^‘’‚'\\\n])*+[‘’'])"""
_QUOTED = r'"(?:\\.|[^"\\\n])*+"?'
_VERBATIM: dict[Notation, str] = {
    "patrec": rf"""#.*|{_QUOTED}|(?<![\w'])(?:'(?:\\.|[^'\\\n])*+'?|/(?! [^*+?{{/])(?:\\.|[^/\\\n])++/)""",
    "nltk": r"""#.*|'[^'\n]*+'|"[^"\n]*+\"""",
    "lark": rf"(?:#|//).*|{_QUOTED}|/(?:\\[\s\S]|[^/\\])++/",
}
"""Each notation's comments, quotes and regexes."""


def tidied(text: str, notation: Notation) -> str:
    """The text with the notation's own signs, but for what stands in its quotes and regexes.

    >>> tidied("S → “a–b” ｜ '→'", "nltk")
    'S -> "a–b" | \\'→\\''
    """
    signs = _INVISIBLE if notation == "patrec" else _TYPESET  # patrec's lexer knows the rest.
    if text.isascii() or not any(sign in text for sign in signs):
        return text

    def replaced(match: re.Match[str]) -> str:
        if found := match["curly"]:
            return signs.get(found[0], found[0]) + found[1:-1] + signs.get(found[-1], found[-1])
        return signs.get(match[0], match[0])

    return re.sub(f"{_VERBATIM[notation]}|(?P<curly>{_CURLY})|[{''.join(signs)}]", replaced, text)


def composed(text: str) -> str:
    """The text with accents joined to their letters, but only if a regex would otherwise part them.

    Any other text keeps its code points, since input is respelled to match, and a mark may be a primitive.

    >>> composed("/e\\u0301+/") == "/\\xe9+/", composed("/[a-z\\u0301]+/") == "/[a-z\\u0301]+/"
    (True, True)
    """
    if is_normalized("NFC", text):
        return text
    literals = re.findall(_VERBATIM["patrec"], text)
    if not any(_parts_a_letter(literal) for literal in literals if literal[0] == "/"):
        return text
    # NFC would also replace single characters, such as the ohm sign and variants of kanji.
    kept = "".join(one for one in set(text) if not is_normalized("NFC", one))
    return re.sub(f"[^\n{kept}]+", lambda match: normalize("NFC", match[0]), text)


def _parts_a_letter(regex: str) -> bool:
    """Whether a set holds its pieces, or only its last piece is repeated."""
    regex = re.sub(r"\\(?:x..|u....|U........|.)", "-", regex)
    if whole := re.fullmatch(r"/\[([^\]]*)\]/", regex):
        members = list(whole[1].replace("-", ""))
        if members == sorted(set(members)):  # So `to_text` writes a set of pieces.
            return False
    sets = [re.sub("-[^-]", "-", members) for members in re.findall(r"\[([^\]]*)", regex)]
    repeated = [part for part in re.split("[?*+{]", regex)[:-1] if part]
    return any(_length(one) < len(one) for one in sets) or any(
        _length(one) == _length(one[:-1]) for one in repeated
    )


def _length(text: str) -> int:
    return len(normalize("NFC", text))
