"""What the methods are built from.

| folder | for the methods |
|---|---|
| `merging` | k-tails, rpni, edsm |
| `stochastic` | k-testable, alergia, baum-welch, left-to-right |
| `correcting` | canonical, ecgi |
| `chunking` | chunk-merge |
| `weighting` | inside-outside, and the smoothing of every string grammar |
| `choosing` | auto, and any that chooses its size by validation |
| `discriminative` | `discriminate` |
| `tree_rules`, `graph_rules` | those of trees, and of graphs |
"""
