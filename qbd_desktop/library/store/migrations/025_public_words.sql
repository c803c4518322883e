-- The tracks of whose artist or album the public says the word: see `PUBLIC_USE` in stored_words.py.
ALTER TABLE word_models ADD COLUMN public_uses BLOB NOT NULL DEFAULT x'';
