-- One importing of a file. It only adds what has changed, so deleting it takes it back.
-- Another program's library is one row of `imports`, whose path is the program's name.
CREATE TABLE import_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    path BLOB NOT NULL,
    library TEXT, -- the ID that the program gives it, or ''; NULL for a playlist or a table
    tracks INTEGER NOT NULL,
    changed INTEGER NOT NULL DEFAULT 1
);

ALTER TABLE imported_texts ADD run_id INTEGER REFERENCES import_runs ON DELETE CASCADE;
ALTER TABLE imported_texts ADD replaced_by INTEGER REFERENCES import_runs ON DELETE SET NULL;
CREATE TRIGGER imported_text_replaced AFTER UPDATE OF replaced_by ON imported_texts BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;

ALTER TABLE playlist_versions ADD run_id INTEGER REFERENCES import_runs ON DELETE SET NULL;
CREATE INDEX playlist_versions_by_playlist ON playlist_versions (playlist);
