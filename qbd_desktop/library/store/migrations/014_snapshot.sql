-- The one file of library/catalog/cache_file.py that holds this library's tracks, as of this revision.
CREATE TABLE snapshot (name TEXT NOT NULL, revision INTEGER NOT NULL, edition TEXT NOT NULL);

-- A catalog now outlasts the program, so it must hear of everything that it shows.
CREATE TRIGGER file_left_for_cloud AFTER UPDATE OF touched ON files
WHEN (old.touched = -2) != (new.touched = -2) BEGIN
    UPDATE tracks SET title = title WHERE file_id = new.id;
END;

CREATE TRIGGER figures_added AFTER INSERT ON figures BEGIN
    UPDATE tracks SET title = title WHERE recording_id = new.recording_id;
END;
