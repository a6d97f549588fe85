"""Holding other recognisers to a grammar: the hOCR files of Tesseract and its like, and RapidOCR."""
