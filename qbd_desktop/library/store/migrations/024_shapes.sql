-- Each recording's level over time and its markers: a RECORD of hearing/shape.py.
CREATE TABLE shapes (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    exact_version INTEGER, -- the analyser's version, if all of the track was heard
    shape BLOB NOT NULL
);

CREATE TABLE edited_markers (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE RESTRICT,
    markers TEXT NOT NULL -- JSON: seconds by name, and null for one that was removed
);

CREATE TRIGGER shape_saved AFTER INSERT ON shapes BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = new.recording_id;
END;
CREATE TRIGGER markers_edited AFTER INSERT ON edited_markers BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = new.recording_id;
END;
CREATE TRIGGER markers_reset AFTER DELETE ON edited_markers BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = old.recording_id;
END;
-- It may be the shape of the file that left.
CREATE TRIGGER shape_split INSTEAD OF INSERT ON recording_splits BEGIN
    UPDATE shapes SET exact_version = NULL WHERE recording_id = new.old_id;
END;
