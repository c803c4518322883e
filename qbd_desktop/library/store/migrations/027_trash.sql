-- Each copy that went to the system's trash, until it is put back. It is noted before it moves.
CREATE TABLE trashed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL,
    path BLOB NOT NULL, -- not a row of `files`, which a twin that turns up may take over
    stamp TEXT NOT NULL, -- JSON: size, modification time and inode
    recording INTEGER NOT NULL,
    handed TEXT NOT NULL, -- JSON: what went to the keeper
    in_trash BLOB -- NULL until it has moved, and empty if nobody knows where to
);
CREATE INDEX trashed_by_batch ON trashed (batch);
