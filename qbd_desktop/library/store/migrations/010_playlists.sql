-- Playlists. Each edit adds a version, and a playlist is its latest one that is not undone.

CREATE TABLE playlist_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    playlist INTEGER NOT NULL,
    name TEXT, -- NULL once it is deleted
    source BLOB, -- the file that it was imported from
    action TEXT, -- what made this version; NULL when that can no longer be undone
    undone INTEGER NOT NULL DEFAULT 0,
    unordered INTEGER NOT NULL DEFAULT 0 -- its order has yet to be read from `source`
);

-- Not by track: a track's row is made anew when its folder is removed and added again.
CREATE TABLE playlist_entries (
    version INTEGER NOT NULL REFERENCES playlist_versions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    file_id INTEGER NOT NULL REFERENCES files,
    start REAL NOT NULL,
    recording_id INTEGER REFERENCES recordings,
    PRIMARY KEY (version, position)
) WITHOUT ROWID;
CREATE INDEX playlist_entries_by_file ON playlist_entries (file_id);

CREATE TRIGGER entry_heard AFTER UPDATE OF recording_id ON tracks BEGIN
    UPDATE playlist_entries SET recording_id = new.recording_id
    WHERE file_id = new.file_id AND start = new.start AND recording_id IS NULL;
END;

CREATE TRIGGER entry_follows_track AFTER UPDATE OF file_id ON tracks
WHEN old.file_id != new.file_id BEGIN
    UPDATE playlist_entries SET file_id = new.file_id WHERE file_id = old.file_id;
END;

-- Format 5 kept which tracks an imported playlist had, but not their order.
INSERT INTO playlist_versions (id, playlist, name, source, unordered)
SELECT id, id, text || iif(namesake > 1, ' (' || namesake || ')', ''), path, 1 FROM (
    SELECT t.id, text, path, row_number() OVER (PARTITION BY lower(text) ORDER BY t.id) AS namesake
    FROM imported_texts t JOIN imports i ON i.id = import_id WHERE kind = 'playlist'
);

INSERT INTO playlist_entries
SELECT text_id, row_number() OVER (PARTITION BY text_id ORDER BY path, start), file_id, start,
    coalesce(recording_id, (
        SELECT recording_id FROM tracks t WHERE t.file_id = s.file_id AND t.start = s.start
    ))
FROM subjects s JOIN files ON files.id = file_id
WHERE text_id IN (SELECT id FROM playlist_versions);
