-- A saved search keeps its axis ranges, as JSON, and the heading of the column that sorts it.
ALTER TABLE saved_searches ADD COLUMN ranges TEXT NOT NULL DEFAULT '[]';
ALTER TABLE saved_searches ADD COLUMN sort TEXT NOT NULL DEFAULT '';
ALTER TABLE saved_searches ADD COLUMN descending INTEGER NOT NULL DEFAULT 0;

-- The text index now splits unspaced scripts and joins words at apostrophes. `indexed` is in
-- library/names.py. Only names with an apostrophe or a character beyond ASCII change.
REPLACE INTO track_text (rowid, title, artist, album, genre, credits)
SELECT t.id, indexed(t.title),
    indexed(iif(album_artist IN ('', t.artist), t.artist, t.artist || '; ' || album_artist)),
    indexed(t.album), indexed(t.genre), indexed(coalesce(credits, ''))
FROM tracks t JOIN track_text ON track_text.rowid = t.id
WHERE t.title || t.artist || album_artist || t.album || t.genre || coalesce(credits, '')
    GLOB '*[^ -&(-_a-~]*';
