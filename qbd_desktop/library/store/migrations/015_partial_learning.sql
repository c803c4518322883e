-- What lets an update learn only the words that a change touches. All of it can be made again.

-- A checksum of what the word was learnt from, and its place in the order of words.
ALTER TABLE learnt_words ADD COLUMN mark INTEGER;
ALTER TABLE learnt_words ADD COLUMN place INTEGER NOT NULL DEFAULT 0;

CREATE TABLE learning_cache (
    name TEXT PRIMARY KEY,
    content BLOB NOT NULL
);

CREATE TABLE text_terms (
    digest BLOB PRIMARY KEY, -- of a comment, note, caption or review
    terms TEXT NOT NULL
);
