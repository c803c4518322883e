-- The recording has had only a first listen.
ALTER TABLE figures ADD COLUMN is_provisional INTEGER NOT NULL DEFAULT 0;
CREATE INDEX provisional_figures ON figures (recording_id) WHERE is_provisional;

CREATE TRIGGER figures_completed AFTER UPDATE OF is_provisional ON figures BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = new.recording_id;
END;
