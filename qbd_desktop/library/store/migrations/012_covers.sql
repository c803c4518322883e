-- What people taught. It holds the picture's figures, so it outlives every move and retagging.
CREATE TABLE cover_examples (
    word TEXT NOT NULL,
    digest TEXT NOT NULL,
    fits INTEGER NOT NULL,
    figures BLOB NOT NULL,
    PRIMARY KEY (word, digest)
) WITHOUT ROWID;

-- What can be computed again. A file without a readable cover has no digest.
CREATE TABLE covers (
    file_id INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    state TEXT NOT NULL, -- of the file and the pictures beside it
    digest TEXT,
    figures BLOB
);
