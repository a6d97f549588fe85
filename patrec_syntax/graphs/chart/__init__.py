"""Lautemann's parser for hyperedge replacement: from the start symbol down, over the pieces of a graph.

Once for a grammar, `canonical` orders associative rules, `program` cuts rules into small steps, `profiles`
finds what each step can derive, and `potentials` bounds the weights. For one graph, `screening` refuses what
plainly cannot fit, `moves` lists the ways to take a step on its `pieces`, and `search` tries them.
"""
