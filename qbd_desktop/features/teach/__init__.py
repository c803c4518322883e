"""The librarian's own words: examples, texts, and what was learnt from them."""
