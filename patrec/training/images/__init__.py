"""Training a reader of images.

    single symbols   glyphs ─► composing ─► camera ─► harvest ─► from_symbols
    labelled lines   from_lines

Both end by fitting the `detector`.
"""
