-- Files, tracks and recordings. Paths are the bytes of os.fsencode, since a name need not be text.

CREATE TABLE folders (
    path BLOB PRIMARY KEY,
    excluded INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Folders and CUE sheets that the last listing could not read.
CREATE TABLE unreadable (
    path BLOB PRIMARY KEY,
    reason TEXT NOT NULL,
    sheet INTEGER NOT NULL
) WITHOUT ROWID;

-- A row follows its file through moves, and stays when the file leaves the library,
-- because the undo history points at it.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    presence TEXT NOT NULL DEFAULT 'here' CHECK (presence IN ('here', 'offline', 'removed')),
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    touched INTEGER NOT NULL,
    sheets INTEGER NOT NULL, -- these four are a walk.Stamp
    fingerprint TEXT
);
CREATE INDEX files_away ON files (fingerprint) WHERE presence != 'here';

-- Never deleted: what people made (examples, notes, sections) points at these rows.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE
);

CREATE TABLE figures (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings,
    version INTEGER NOT NULL,
    duration REAL NOT NULL,
    summary BLOB NOT NULL
);
CREATE INDEX figures_by_version ON figures (version);

CREATE TABLE embeddings (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings,
    embedding BLOB NOT NULL,
    timbre BLOB NOT NULL
);

CREATE TABLE excerpts (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings,
    starts BLOB NOT NULL,
    detectors BLOB NOT NULL
);

CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES files,
    start REAL NOT NULL,
    "end" REAL,
    title TEXT NOT NULL,
    artist TEXT NOT NULL,
    album TEXT NOT NULL,
    album_artist TEXT NOT NULL,
    genre TEXT NOT NULL,
    year INTEGER,
    disc INTEGER,
    number INTEGER,
    duration REAL,
    recording_id INTEGER REFERENCES recordings,
    problem TEXT,
    -- NULL when there is nothing to do; otherwise a higher turn is listened to sooner.
    turn INTEGER DEFAULT 0,
    UNIQUE (file_id, start)
);
CREATE INDEX tracks_by_recording ON tracks (recording_id);
CREATE INDEX tracks_in_queue ON tracks (turn DESC, id) WHERE turn IS NOT NULL;

-- Every tag of a track, as a JSON object of lists. Apart from `tracks`, which must load quickly.
CREATE TABLE track_fields (
    track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
    fields TEXT NOT NULL
);

CREATE VIRTUAL TABLE track_text USING fts5 (title, artist, album, genre, columnsize = 0);

-- The latest change to each track, so that any process can catch up without reading everything.
CREATE TABLE track_changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id INTEGER NOT NULL UNIQUE
);

CREATE TRIGGER track_added AFTER INSERT ON tracks BEGIN
    INSERT INTO track_changes (track_id) VALUES (new.id);
END;

CREATE TRIGGER track_edited AFTER UPDATE OF file_id, title, recording_id, problem ON tracks BEGIN
    DELETE FROM track_changes WHERE track_id = new.id;
    INSERT INTO track_changes (track_id) VALUES (new.id);
END;

CREATE TRIGGER track_deleted AFTER DELETE ON tracks BEGIN
    DELETE FROM track_text WHERE rowid = old.id;
    DELETE FROM track_changes WHERE track_id = old.id;
    INSERT INTO track_changes (track_id) VALUES (old.id);
END;

CREATE TRIGGER file_moved AFTER UPDATE OF path, presence ON files BEGIN
    UPDATE tracks SET file_id = file_id WHERE file_id = new.id;
END;

CREATE TABLE saved_searches (
    name TEXT PRIMARY KEY,
    query TEXT NOT NULL,
    liked_recordings TEXT NOT NULL
) WITHOUT ROWID;
