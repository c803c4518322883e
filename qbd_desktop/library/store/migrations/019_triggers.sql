-- What people attach to a recording says ON DELETE RESTRICT. `recordings.py` goes by that.
ALTER TABLE notes RENAME TO old;
CREATE TABLE notes (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE RESTRICT,
    text TEXT NOT NULL
);
INSERT INTO notes (recording_id, text) SELECT recording_id, text FROM old;
DROP TABLE old;

ALTER TABLE examples RENAME TO old;
CREATE TABLE examples (
    key TEXT NOT NULL REFERENCES taught_words ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    fits INTEGER NOT NULL,
    PRIMARY KEY (key, recording_id)
) WITHOUT ROWID;
INSERT INTO examples (key, recording_id, fits) SELECT key, recording_id, fits FROM old;
DROP TABLE old;
CREATE INDEX examples_by_recording ON examples (recording_id);

ALTER TABLE tag_rejections RENAME TO old;
CREATE TABLE tag_rejections (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    field TEXT NOT NULL,
    word TEXT NOT NULL,
    PRIMARY KEY (recording_id, field, word)
) WITHOUT ROWID;
INSERT INTO tag_rejections (recording_id, field, word) SELECT recording_id, field, word FROM old;
DROP TABLE old;

ALTER TABLE edited_sections RENAME TO old;
CREATE TABLE edited_sections (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    detail INTEGER NOT NULL,
    form TEXT NOT NULL,
    PRIMARY KEY (recording_id, detail)
) WITHOUT ROWID;
INSERT INTO edited_sections (recording_id, detail, form) SELECT recording_id, detail, form FROM old;
DROP TABLE old;

ALTER TABLE chosen_details RENAME TO old;
CREATE TABLE chosen_details (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE RESTRICT,
    detail INTEGER NOT NULL
);
INSERT INTO chosen_details (recording_id, detail) SELECT recording_id, detail FROM old;
DROP TABLE old;

ALTER TABLE not_copies RENAME TO old;
CREATE TABLE not_copies (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    other_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    PRIMARY KEY (recording_id, other_id)
) WITHOUT ROWID;
INSERT INTO not_copies (recording_id, other_id) SELECT recording_id, other_id FROM old;
DROP TABLE old;

-- An insert here says that a file has left a recording for one of its own.
CREATE VIEW recording_splits (old_id, new_id, file_id) AS SELECT 0, 0, 0 WHERE 0;
CREATE TRIGGER recording_split INSTEAD OF INSERT ON recording_splits BEGIN
    UPDATE subjects SET recording_id = new.new_id
    WHERE recording_id = new.old_id AND file_id = new.file_id;
    UPDATE playlist_entries SET recording_id = new.new_id
    WHERE recording_id = new.old_id AND file_id = new.file_id;
    -- What was computed may be of the file that left.
    DELETE FROM found_sections WHERE recording_id = new.old_id;
    UPDATE results SET tried = 0 WHERE subject = new.old_id AND state = '';
    UPDATE hearing_stamps SET edition = '';
END;

DROP TRIGGER track_edited;
CREATE TRIGGER track_edited AFTER UPDATE OF file_id, start, "end", title, artist, album,
    album_artist, genre, year, disc, number, side, release, compilation, readings, duration,
    recording_id, problem ON tracks BEGIN
    DELETE FROM track_changes WHERE track_id = new.id;
    INSERT INTO track_changes (track_id) VALUES (new.id);
END;
CREATE TRIGGER tags_read_again AFTER UPDATE ON track_fields BEGIN
    UPDATE tracks SET readings = readings + 1 WHERE id = new.track_id;
END;
CREATE TRIGGER transcript_saved AFTER INSERT ON lyrics WHEN new.recording_id NOT NULL BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = new.recording_id;
END;
CREATE TRIGGER file_removed AFTER UPDATE OF presence ON files WHEN new.presence = 'removed' BEGIN
    DELETE FROM tracks WHERE file_id = new.id;
END;

INSERT INTO stamps (name, stamp)
SELECT 'examples', examples FROM learning_stamps
UNION ALL SELECT 'texts', texts FROM learning_stamps
UNION ALL SELECT 'words', words FROM learning_stamps
UNION ALL SELECT 'feature_map', feature_map FROM learning_stamps;
DROP TABLE learning_stamps;

CREATE TRIGGER examples_inserted AFTER INSERT ON examples BEGIN
    UPDATE taught_words SET stamp = random() WHERE key = new.key;
    UPDATE stamps SET stamp = random() WHERE name = 'examples';
END;
CREATE TRIGGER examples_updated AFTER UPDATE ON examples BEGIN
    UPDATE taught_words SET stamp = random() WHERE key = new.key;
    UPDATE stamps SET stamp = random() WHERE name = 'examples';
END;
CREATE TRIGGER examples_deleted AFTER DELETE ON examples BEGIN
    UPDATE taught_words SET stamp = random() WHERE key = old.key;
    UPDATE stamps SET stamp = random() WHERE name = 'examples';
END;

CREATE TRIGGER notes_inserted AFTER INSERT ON notes BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;
CREATE TRIGGER notes_updated AFTER UPDATE ON notes BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;
CREATE TRIGGER notes_deleted AFTER DELETE ON notes BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;

CREATE TRIGGER subjects_inserted AFTER INSERT ON subjects BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;
CREATE TRIGGER subjects_updated AFTER UPDATE ON subjects BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;
CREATE TRIGGER subjects_deleted AFTER DELETE ON subjects BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'texts';
END;

CREATE TRIGGER learnt_words_inserted AFTER INSERT ON learnt_words BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'words';
END;
CREATE TRIGGER learnt_words_updated AFTER UPDATE ON learnt_words BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'words';
END;
CREATE TRIGGER learnt_words_deleted AFTER DELETE ON learnt_words BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'words';
END;

CREATE TRIGGER feature_map_inserted AFTER INSERT ON feature_map BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'feature_map';
END;
