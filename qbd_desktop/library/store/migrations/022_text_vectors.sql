-- Each distinct title, album, comment, caption and note that some track has. All of it is derived.
CREATE TABLE text_vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE, -- of the text before it was cleaned
    text TEXT NOT NULL, -- empty, as are the next three, if it says nothing
    word TEXT NOT NULL, -- the nearest in the lexicon
    closeness REAL NOT NULL,
    vector BLOB NOT NULL -- int8
);

-- One row: the arrays that a search reads, so that it need not read the table above.
CREATE TABLE text_index (state TEXT NOT NULL, arrays BLOB NOT NULL);

INSERT INTO stamps (name) VALUES ('text_index');
CREATE TRIGGER text_index_inserted AFTER INSERT ON text_index BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'text_index';
END;
