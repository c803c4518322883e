-- The journal of tag writes, and the proposals that people turned down.

CREATE TABLE tag_batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    made REAL NOT NULL UNIQUE
);

CREATE TABLE tag_writes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch_id INTEGER NOT NULL REFERENCES tag_batches,
    file_id INTEGER NOT NULL REFERENCES files,
    undone INTEGER NOT NULL DEFAULT 0,
    -- Of the audio at the time, since the row of `files` may come to stand for another file.
    fingerprint TEXT,
    edit TEXT NOT NULL
);
CREATE INDEX tag_writes_by_batch ON tag_writes (batch_id, undone);
CREATE INDEX tag_writes_by_file ON tag_writes (file_id);

-- A write or an undo under way. After a crash, these rows say what to look for.
CREATE TABLE tag_intents (
    temporary BLOB PRIMARY KEY,
    file_id INTEGER NOT NULL REFERENCES files,
    batch_id INTEGER REFERENCES tag_batches,
    undoes INTEGER REFERENCES tag_writes,
    -- Set once the copy is whole, and before it replaces the file.
    edit TEXT
) WITHOUT ROWID;

CREATE TABLE tag_rejections (
    recording_id INTEGER NOT NULL REFERENCES recordings,
    field TEXT NOT NULL,
    word TEXT NOT NULL,
    PRIMARY KEY (recording_id, field, word)
) WITHOUT ROWID;
