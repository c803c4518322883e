-- Stars, plays and skips. A row names its track as a playlist's entry does, so the track need not
-- have been heard, and no file is read whole for it. It is one of three kinds:
-- a rating made here, which has `rating`; a play or skip, which has `credits`; or all that
-- another program knew of a track, which has `source`.
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL REFERENCES files,
    start REAL NOT NULL,
    recording_id INTEGER REFERENCES recordings,
    stars INTEGER, -- 0 is "none", and hides older stars and the tag's
    plays INTEGER NOT NULL DEFAULT 0,
    skips INTEGER NOT NULL DEFAULT 0,
    time INTEGER, -- Unix seconds, as is `added`
    added INTEGER,
    rating INTEGER, -- the same for tracks that were rated at once
    seconds REAL,
    credits TEXT, -- JSON, for when the track has left the library
    source BLOB
);
CREATE INDEX history_by_file ON history (file_id);
CREATE INDEX history_by_source ON history (source);

CREATE TRIGGER history_heard AFTER UPDATE OF recording_id ON tracks
WHEN new.recording_id NOT NULL BEGIN
    UPDATE history SET recording_id = new.recording_id
    WHERE file_id = new.file_id AND start = new.start AND recording_id IS NULL;
END;
CREATE TRIGGER history_follows_track AFTER UPDATE OF file_id ON tracks
WHEN old.file_id != new.file_id BEGIN
    UPDATE history SET file_id = new.file_id WHERE file_id = old.file_id;
END;
CREATE TRIGGER history_split INSTEAD OF INSERT ON recording_splits BEGIN
    UPDATE history SET recording_id = new.new_id
    WHERE recording_id = new.old_id AND file_id = new.file_id;
END;
CREATE TRIGGER history_corrected INSTEAD OF INSERT ON span_corrections BEGIN
    UPDATE history SET start = new.start, recording_id = new.recording_id
    WHERE file_id = new.file_id AND abs(start - new.old_start) < 0.01;
END;

-- Two stamps, so that a play does not make a large import be read again.
INSERT INTO stamps (name) VALUES ('history'), ('imported_history');
CREATE TRIGGER history_inserted AFTER INSERT ON history BEGIN
    UPDATE stamps SET stamp = random()
    WHERE name = iif(new.source IS NULL, 'history', 'imported_history');
END;
CREATE TRIGGER history_updated AFTER UPDATE ON history BEGIN
    UPDATE stamps SET stamp = random()
    WHERE name = iif(new.source IS NULL, 'history', 'imported_history');
END;
CREATE TRIGGER history_deleted AFTER DELETE ON history BEGIN
    UPDATE stamps SET stamp = random()
    WHERE name = iif(old.source IS NULL, 'history', 'imported_history');
END;

-- At most one row: the search whose tracks journeys and similar music leave out.
CREATE TABLE never_in_mixes (query TEXT NOT NULL);
