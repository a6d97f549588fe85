"""Textbook grammars of types 0 and 1, several for each language."""

ANBNCN = {
    "sorting": """
        S -> a S B C | a B C
        C B -> B C
        a B -> a b
        b B -> b b
        b C -> b c
        c C -> c c""",
    "strictly context-sensitive": """
        S -> a B C | a S B C
        C B -> C Z
        C Z -> W Z
        W Z -> W C
        W C -> B C
        a B -> a b
        b B -> b b
        b C -> b c
        c C -> c c""",
    "four rules": """
        S -> a b c | a S B c
        c B -> B c
        b B -> b b""",
    "a messenger": """
        S -> a b c | a A b c
        A b -> b A
        A c -> B b c c
        b B -> B b
        a B -> a a | a a A""",
    "sorting all three": """
        S -> a B C T | a B C
        T -> A B C T | A B C
        B A -> A B
        C A -> A C
        C B -> B C
        a A -> a a
        a B -> a b
        b B -> b b
        b C -> b c
        c C -> c c""",
    "swapping both ways": """
        S -> S A B C | F B C
        A B -> B A
        B A -> A B
        A C -> C A
        C A -> A C
        B C -> C B
        C B -> B C
        F -> a
        a A -> a a
        a B -> a b
        b B -> b b
        b C -> b c
        c C -> c c""",
    "with erasing": """
        S -> A B C S | Z
        C A -> A C
        B A -> A B
        C B -> B C
        C Z -> Z c
        Z -> Y
        B Y -> Y b
        Y -> X
        A X -> X a
        X -> ε""",
}

COPY = {
    "copies travel right": """
        S -> a A S | b B S | T
        A a -> a A
        A b -> b A
        B a -> a B
        B b -> b B
        A T -> T a
        B T -> T b
        T -> ε""",
    "no rule shrinks": """
        S -> a A S | b B S | a X | b Y
        A a -> a A
        A b -> b A
        B a -> a B
        B b -> b B
        A X -> X a
        B X -> Y a
        A Y -> X b
        B Y -> Y b
        X -> a
        Y -> b""",
    "two markers": """
        S -> C D
        C -> a C A | b C B | ε
        A D -> a D
        B D -> b D
        A a -> a A
        A b -> b A
        B a -> a B
        B b -> b B
        D -> ε""",
    "reversing a palindrome": """
        S -> T E
        T -> a T a | b T b | C
        C -> C P
        P a a -> a P a
        P a b -> b P a
        P b a -> a P b
        P b b -> b P b
        P a E -> E a
        P b E -> E b
        C E -> ε""",
    "copies travel left": """
        S -> S A a | S B b | T
        a A -> A a
        b A -> A b
        a B -> B a
        b B -> B b
        T A -> a T
        T B -> b T
        T -> ε""",
}

POWERS_OF_TWO = {
    "a marker that sweeps": """
        S -> A C a B
        C a -> a a C
        C B -> D B | E
        a D -> D a
        A D -> A C
        a E -> E a
        A E -> ε""",
    "doublers": """
        S -> L a R
        L -> L D | ε
        D a -> a a D
        D R -> R
        R -> ε""",
}
