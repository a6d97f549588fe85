"""Reading the rules of any file from Lark's tokens, and saying what is wrong in the author's terms."""

from collections.abc import Iterable

from lark import Token

from patrec_syntax.notation.builder import RuleBuilder, Unexpected
from patrec_syntax.notation.vocabulary import Vocabulary
from patrec_syntax.rules.diagnostics import GrammarError, Place
from patrec_syntax.rules.rule import Rule


def read_statements(statements: Iterable[list[Token]], vocabulary: Vocabulary) -> list[Rule]:
    builder = RuleBuilder(vocabulary.kind)

    def locate(first: int, last: int) -> Place:
        return vocabulary.source.place(tokens[first], tokens[last])

    for tokens in statements:
        try:
            builder.add(list(map(vocabulary.word, tokens)), locate)
        except Unexpected as fault:
            raise _explained(fault, tokens, vocabulary) from None
    return builder.rules


def _explained(fault: Unexpected, tokens: list[Token], vocabulary: Vocabulary) -> GrammarError:
    found, previous, source = tokens[fault.index], tokens[fault.index - 1], vocabulary.source
    before = [token.type for token in tokens[: fault.index]]
    if fault.is_node and found.type != "_NEWLINE":
        return source.error("syntax", "expected the name of a node", found)
    if "ARROW" not in before and found.type != "ARROW":
        return source.error("syntax", "expected `->`", found, _arrow_hint(found, previous, vocabulary))
    if found.type == "ARROW":
        message = "each rule needs a line of its own" if before else "the rule has no left side"
        return source.error("syntax", message, found)
    if "WEIGHT" in (found.type, previous.type):
        message = "a weight stands last in an alternative, outside any group"
        return source.error("syntax", message, found if found.type == "WEIGHT" else previous)
    if found.type == "_NEWLINE":
        return source.error("syntax", "this `(` is never closed", _last_unclosed(tokens))
    hint = f'put it in quotes if it is a primitive: "{found}"'
    return source.error("syntax", f"unexpected `{found}`", found, hint)


def _arrow_hint(found: Token, previous: Token, vocabulary: Vocabulary) -> str:
    if found == "(" and vocabulary.kind == "string" and previous.end_pos == found.start_pos:
        return "for a left side to have nodes, the file needs the line `%kind graph`"
    return "a rule is `left -> right`; to go on with the rule above, start the line with `|`"


def _last_unclosed(tokens: list[Token]) -> Token:
    opened = []
    for token in tokens:
        if token.type in ("LPAR", "TOUCHING"):
            opened.append(token)
        elif token.type == "RPAR":
            opened.pop()
    return opened[-1]
