"""Reading a weighted string grammar off bracketed trees: a rule for each node, weighted by its frequency."""

from collections import Counter, defaultdict

from patrec_base import InputError
from patrec_base.progress import track
from patrec_syntax.grammar import Grammar
from patrec_syntax.inference.algorithms.weighting.smoothing import smoothed, unused
from patrec_syntax.inference.task import Task
from patrec_syntax.inputs.trees import FlatTree
from patrec_syntax.rules.expressions import Nonterminal, Primitive, Symbol
from patrec_syntax.rules.rule import Rule

# The weights are plain ratios, which people check against other tools.
_DIGITS = 8


def learn(task: Task[FlatTree], *, tags: bool = False) -> Grammar:
    """A grammar of the trees' leaves, under which the trees are derivations.

    Args:
        tags: leave out the words, and take the label above each as the primitive.
    """
    if tags not in (False, True):
        raise InputError(f"`tags` is true or false, not {tags!r:.60}")
    if task.negatives:
        raise InputError("a treebank grammar is read off positive trees, and cannot use negatives")
    counts: dict[str, Counter[tuple[Symbol, ...]]] = defaultdict(Counter)
    roots, sentences = Counter[tuple[Symbol, ...]](), []
    for tree in track(task.positives, "Counting rules"):
        symbols = _symbols(tree, tags)
        roots[symbols[0],] += 1
        sentences.append([symbol.name for symbol in symbols.values() if isinstance(symbol, Primitive)])
        for node, symbol in symbols.items():
            if isinstance(symbol, Nonterminal):
                counts[symbol.name][tuple(symbols[child] for child in tree.children(node))] += 1
    if len(roots) > 1 or not counts:
        counts = {unused("Start", counts).name: roots, **counts}
    rules = [rule for head, rights in counts.items() for rule in _rules(head, rights)]
    comment = (
        f"Read off {len(sentences):,} tree{'s' * (len(sentences) > 1)}{', over their tags' * bool(tags)}."
    )
    grammar = Grammar(
        rules, whole_words=any(len(word) > 1 for one in sentences for word in one), comment=comment
    )
    return smoothed(grammar, sentences) if task.smooth else grammar


def _symbols(tree: FlatTree, tags: bool) -> dict[int, Symbol]:
    """By node, in preorder."""
    symbols: dict[int, Symbol] = {}
    is_tag = False
    for node, (name, arity) in enumerate(zip(tree.names, tree.arities, strict=True)):
        is_word, is_tag = is_tag, tags and arity == 1 and not tree.arities[node + 1]
        if not is_word:
            symbols[node] = Nonterminal(name) if arity and not is_tag else Primitive(name)
    return symbols


def _rules(head: str, rights: Counter[tuple[Symbol, ...]]) -> list[Rule]:
    left, total = Nonterminal(head), rights.total()
    return [Rule(left, right, float(f"{count / total:.{_DIGITS}g}")) for right, count in rights.most_common()]
