-- Telling apart files whose sampled fingerprints agree. See library/store/recordings.py.

-- `files.fingerprint` now names the audio, and starts with `sample`.
ALTER TABLE files ADD COLUMN sample TEXT;
-- Of all the audio, once that has been read; `digested` says which state of the file it is of.
ALTER TABLE files ADD COLUMN digest TEXT;
ALTER TABLE files ADD COLUMN digested TEXT;
UPDATE files SET sample = fingerprint;
CREATE INDEX files_by_sample ON files (sample, digest);

-- Which audio goes by the bare sample.
CREATE TABLE sample_owners (
    sample TEXT PRIMARY KEY,
    digest TEXT NOT NULL
) WITHOUT ROWID;

-- Files that shared a recording, unchecked, while people attached things to it.
CREATE TABLE sample_heirs (
    sample TEXT NOT NULL,
    path BLOB NOT NULL,
    modified INTEGER NOT NULL,
    PRIMARY KEY (sample, path)
) WITHOUT ROWID;
