"""Slow, obvious twins of the parsers, which share no code with them, and random cases to compare on.

A twin grammar maps each (left, right) pair of strings to its weight. Capitals are nonterminals.
"""

import math
import re
from functools import cache
from itertools import product

from patrec_syntax import Grammar, Lattice

ALPHABET = "ab"
K = 6


def strings(longest, alphabet=ALPHABET):
    return ["".join(letters) for length in range(longest + 1) for letters in product(alphabet, repeat=length)]


def plain_grammar(rng, nonterminals="SAB"):
    """Empty rules, unit cycles, recursion on either side and repeated rules all turn up."""
    rules = [
        (left, "".join(rng.choices(ALPHABET + nonterminals, k=rng.choice([0, 1, 1, 2, 2, 3]))), weight(rng))
        for left in nonterminals
        for _ in range(rng.randint(1, 4))
    ]
    text = "\n".join(f"{left} -> {' '.join(right)} [{weight}]" for left, right, weight in rules)
    return Grammar.from_text(text), Twin(rules)


def regex_grammar(rng):
    """Groups, sets and repetition. No nonterminal is nullable, so the twin can write the rules out."""

    def item(depth):
        kind = rng.choice(["symbol", "symbol", "set", "group", "repeat", "repeat"][: 6 if depth else 3])
        if kind == "symbol":
            symbol = rng.choice("abSA")
            return (symbol if symbol.isupper() else f'"{symbol}"'), symbol
        if kind == "set":
            return "/[ab]/", "[ab]"
        (ours, theirs), (other, others) = item(depth - 1), item(depth - 1)
        if kind == "group":
            return f"({ours} | {other} {ours})", f"(?:{theirs}|{others}{theirs})"
        operator = rng.choice(["?", "*", "+", "{2}", "{0,2}", "{2,}"])
        return f"({ours}){operator}", f"(?:{theirs}){operator}"

    lines, rules = ["%primitives a b"], []
    for left in "SSAA":
        ours, theirs = zip(*[item(2) for _ in range(rng.randint(1, 2))], strict=True)
        if re.fullmatch("".join(theirs), ""):
            ours, theirs = (*ours, '"a"'), (*theirs, "a")
        chosen = weight(rng)
        lines.append(f"{left} -> {' '.join(ours)} [{chosen}]")
        rules += [
            (left, right, chosen) for right in strings(4, "abSA") if re.fullmatch("".join(theirs), right)
        ]
    return Grammar.from_text("\n".join(lines)), Twin(rules)


def weight(rng):
    """Small enough for every sum to converge quickly."""
    return round(rng.uniform(0.02, 0.15), 3)


def random_lattice(rng, last=3):
    arcs = [(start, start + 1, rng.choice(ALPHABET), -rng.random()) for start in range(last)]
    for _ in range(rng.randint(0, 4)):
        start = rng.randrange(last)
        arcs.append(
            (start, rng.randint(start + 1, last), rng.choice([*ALPHABET, None, "?"]), rng.uniform(-3, 1))
        )
    rng.shuffle(arcs)
    return Lattice.from_arcs(arcs), arcs


def paths(arcs, node=0):
    """Each path as a list of arcs."""
    if node == max(end for _, end, _, _ in arcs):
        return [[]]
    return [[arc, *rest] for arc in arcs if arc[0] == node for rest in paths(arcs, arc[1])]


def spelled(arcs):
    """The string and the score of each path."""
    return [("".join(arc[2] or "" for arc in path), sum(arc[3] for arc in path)) for path in paths(arcs)]


def distance(seen, meant, insert, delete, substitute):
    """Levenshtein's, by its definition. The costs are functions."""

    @cache
    def rest(i, j):
        options = [delete(seen[i]) + rest(i + 1, j)] if i < len(seen) else []
        options += [insert(meant[j]) + rest(i, j + 1)] if j < len(meant) else []
        if i < len(seen) and j < len(meant):
            options.append((seen[i] != meant[j] and substitute(seen[i], meant[j])) + rest(i + 1, j + 1))
        return min(options, default=0.0)

    return rest(0, 0)


class Twin:
    """Enumerates the trees of a string, shallowest first, until deeper ones change nothing."""

    def __init__(self, rules):
        self.rules = {}
        for left, right, weight in rules:
            self.rules[left, right] = max(weight, self.rules.get((left, right), 0))
        self.solve = cache(self._solve)

    def top(self, string):
        """The log weights of the K best trees."""
        return [math.log(weight) for weight in self.solve(string)["S"][2]]

    def best(self, string):
        return max(self.top(string), default=-math.inf)

    def total(self, string):
        return self.solve(string)["S"][1]

    def count(self, string):
        return self.solve(string)["S"][0]

    def weigh(self, tree):
        """The log weight of a tree. Raises KeyError if it uses no rule."""
        nodes = tree.iter_subtrees()
        sides = [
            (node.data, "".join(getattr(child, "data", child) for child in node.children)) for node in nodes
        ]
        return sum(math.log(self.rules[side]) for side in sides)

    def _solve(self, string):
        """For each nonterminal: how many trees, their sum, and the K best weights."""
        values = dict.fromkeys("SAB", (0, 0.0, []))
        for depth in range(200):
            deeper = dict.fromkeys("SAB", (0, 0.0, []))
            for (left, right), weight in self.rules.items():
                found = _times((1, weight, [weight]), self._sequence(right, string, string, values))
                deeper[left] = _plus(deeper[left], found)
            if depth == 8:  # With three nonterminals, a count that still grows has met a cycle.
                settled = values
            if depth > 12:
                deeper = {n: (v[0] if v[0] == settled[n][0] else math.inf, *v[1:]) for n, v in deeper.items()}
            if deeper == values:
                break
            values = deeper
        return values

    def _sequence(self, right, part, string, values):
        if not right:
            return (0, 0.0, []) if part else (1, 1.0, [1.0])
        if right[0].islower():
            return (
                self._sequence(right[1:], part[1:], string, values) if part[:1] == right[0] else (0, 0.0, [])
            )
        found = 0, 0.0, []
        for cut in range(len(part) + 1):
            first = (values if part[:cut] == string else self.solve(part[:cut]))[right[0]]
            if first[0]:
                found = _plus(found, _times(first, self._sequence(right[1:], part[cut:], string, values)))
        return found


def _plus(x, y):
    return _capped(x[0] + y[0]), x[1] + y[1], sorted(x[2] + y[2], reverse=True)[:K]


def _times(x, y):
    count = x[0] and y[0] and _capped(x[0] * y[0])
    return count, x[1] * y[1], sorted((a * b for a in x[2] for b in y[2]), reverse=True)[:K]


def _capped(count):
    return math.inf if count > 10**15 else count


def derivable(rules, longest):
    """The strings that unrestricted (left, right) rules derive through forms no longer than `longest`."""
    forms = ["S"]
    seen = set(forms)
    for form in forms:
        for left, right in rules:
            for at in range(len(form)):
                new = form[:at] + right + form[at + len(left) :]
                if form.startswith(left, at) and len(new) <= longest and new not in seen:
                    seen.add(new)
                    forms.append(new)
    return {form for form in seen if form == form.lower()}
