-- Duplicates across encodings, and what a check of a file leaves behind.

-- The recordings whose candidates have been listed.
CREATE TABLE compared (recording_id INTEGER PRIMARY KEY REFERENCES recordings);

CREATE TABLE likenesses (
    first INTEGER NOT NULL REFERENCES recordings, -- the shorter
    second INTEGER NOT NULL REFERENCES recordings,
    closeness REAL NOT NULL, -- of their outlines
    verdict TEXT, -- these three are a comparison.Likeness; NULL until the audio is compared
    "offset" REAL,
    at REAL,
    PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX likenesses_by_second ON likenesses (second);

-- What people said is not the same. Each pair stands both ways round.
CREATE TABLE not_copies (
    recording_id INTEGER NOT NULL REFERENCES recordings,
    other_id INTEGER NOT NULL REFERENCES recordings,
    PRIMARY KEY (recording_id, other_id)
) WITHOUT ROWID;

-- Made from those two, for the catalog.
CREATE TABLE copies (
    track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
    recording_id INTEGER NOT NULL, -- the row holds only while the track has it
    piece INTEGER NOT NULL, -- the lowest recording id in the group
    rank INTEGER NOT NULL -- 0 for the best copy
);

CREATE TRIGGER copy_added AFTER INSERT ON copies BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE id = new.track_id;
END;
CREATE TRIGGER copy_removed AFTER DELETE ON copies BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE id = old.track_id;
END;

CREATE TRIGGER outline_saved AFTER INSERT ON results WHEN new.analyser = 'outline' BEGIN
    DELETE FROM compared WHERE recording_id = new.subject;
    DELETE FROM likenesses WHERE first = new.subject OR second = new.subject;
END;

CREATE TRIGGER file_checked AFTER INSERT ON results WHEN new.analyser = 'check' BEGIN
    UPDATE tracks SET file_id = file_id WHERE file_id = new.subject;
END;

-- A rename gives a file another change time. A listing marks it with -1 until it has read it again.
CREATE TRIGGER check_follows_rename AFTER UPDATE OF touched ON files
WHEN (new.size, new.modified) = (old.size, old.modified) AND -1 IN (old.touched, new.touched) BEGIN
    UPDATE results SET state = new.size || ' ' || new.modified || ' ' || new.touched
    WHERE subject = new.id AND analyser = 'check'
        AND state = old.size || ' ' || old.modified || ' ' || old.touched;
END;

CREATE INDEX results_with_outlines ON results (subject) WHERE analyser = 'outline';
CREATE INDEX results_with_checks ON results (subject, state) WHERE analyser = 'check';
