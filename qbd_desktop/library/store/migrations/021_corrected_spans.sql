-- An insert here says that a track's place in its file was corrected, and what it now holds.
CREATE VIEW span_corrections (file_id, old_start, start, recording_id) AS SELECT 0, 0, 0, 0 WHERE 0;
CREATE TRIGGER span_corrected INSTEAD OF INSERT ON span_corrections BEGIN
    UPDATE OR IGNORE subjects SET start = new.start, recording_id = new.recording_id
    WHERE file_id = new.file_id AND abs(start - new.old_start) < 0.01;
    UPDATE playlist_entries SET start = new.start, recording_id = new.recording_id
    WHERE file_id = new.file_id AND abs(start - new.old_start) < 0.01;
END;
