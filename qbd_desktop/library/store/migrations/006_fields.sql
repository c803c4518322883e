-- What the table of fields and the album rule need. A further field needs no migration.

-- The table of fields that the file was read with. A listing reads it again if that has changed.
ALTER TABLE files ADD COLUMN tags_version INTEGER NOT NULL DEFAULT 0;
-- The day that the file was first listed. Earlier formats did not keep it.
ALTER TABLE files ADD COLUMN added TEXT;

CREATE TRIGGER file_added AFTER INSERT ON files WHEN new.added IS NULL BEGIN
    UPDATE files SET added = date('now', 'localtime') WHERE id = new.id;
END;

-- A record's side: 1 for "A3", 2 for "B1", 0 for none.
ALTER TABLE tracks ADD COLUMN side INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tracks ADD COLUMN release TEXT NOT NULL DEFAULT '';
ALTER TABLE tracks ADD COLUMN compilation INTEGER NOT NULL DEFAULT 0;
-- Counts readings of the tags, so that a catalog notices changes to those that it does not hold.
ALTER TABLE tracks ADD COLUMN readings INTEGER NOT NULL DEFAULT 0;

UPDATE tracks SET side = unicode(text) - 64
FROM (SELECT track_id, upper(json_extract(fields, '$.tracknumber[0]')) AS text FROM track_fields)
WHERE track_id = id AND text GLOB '[A-Z][0-9]*';

-- `credits` holds every other field that plain words search.
CREATE TABLE old_text AS SELECT rowid AS id, title, artist, album, genre FROM track_text;
DROP TABLE track_text;
CREATE VIRTUAL TABLE track_text USING fts5 (title, artist, album, genre, credits, columnsize = 0);
INSERT INTO track_text (rowid, title, artist, album, genre, credits)
SELECT id, title, artist, album, genre, coalesce(json_extract(fields, '$.composer[0]'), '')
FROM old_text LEFT JOIN track_fields ON track_id = id;
DROP TABLE old_text;
