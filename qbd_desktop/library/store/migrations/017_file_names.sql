-- The text index gains the file's name, which the next listing fills in.
CREATE TABLE old_text AS SELECT rowid AS id, title, artist, album, genre, credits FROM track_text;
DROP TABLE track_text;
CREATE VIRTUAL TABLE track_text
USING fts5 (title, artist, album, genre, credits, file, columnsize = 0);
INSERT INTO track_text (rowid, title, artist, album, genre, credits, file)
SELECT id, title, artist, album, genre, credits, '' FROM old_text;
DROP TABLE old_text;
