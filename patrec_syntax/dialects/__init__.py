"""Other tools' notations: reading NLTK's and Lark's files, and writing grammars for them."""
