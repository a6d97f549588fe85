"""Lark's grammars, with the meaning that Lark's default parser gives them.

There, a terminal at some position is the one match that its regex prefers. So a `.lark` file is a
context-free grammar over tokens (`definition`), and plain text is a lattice of them (`lexer`, `tokens`).

Repairs and lattices need rules over characters. Each regex becomes an automaton (`program`, `alphabet`,
`matching`), and these are joined with the rules (`boundaries`, `spelling`). The result derives at least
what Lark accepts, and each reading that it finds is then parsed as plain text (`readings`, `search`).
"""
