-- The journal keeps its own note of each written file, because a scan can take a twin for a move.
-- Writes with the same `path` and `seen` were made to one file.
ALTER TABLE tag_writes ADD COLUMN path BLOB NOT NULL DEFAULT x'';
-- JSON: size, modification time, device and inode. Zero is unknown.
ALTER TABLE tag_writes ADD COLUMN seen TEXT NOT NULL DEFAULT '[0,0,0,0]';
-- An earlier write to the same file.
ALTER TABLE tag_intents ADD COLUMN follows INTEGER;

-- Format 5 could leave writes at a row that a scan had emptied in favour of an older one.
UPDATE tag_writes SET file_id = coalesce(
    (SELECT min(id) FROM files WHERE fingerprint = tag_writes.fingerprint
        AND typeof(path) = 'blob' HAVING count(*) = 1),
    file_id
) WHERE file_id IN (SELECT id FROM files WHERE typeof(path) != 'blob');
UPDATE tag_writes SET path = (SELECT CAST(path AS BLOB) FROM files WHERE id = file_id);

CREATE INDEX tag_writes_by_path ON tag_writes (path);
CREATE INDEX tag_writes_by_audio ON tag_writes (fingerprint);

CREATE TRIGGER journal_follows_tracks AFTER UPDATE OF file_id ON tracks
WHEN old.file_id != new.file_id BEGIN
    UPDATE tag_writes SET file_id = new.file_id WHERE file_id = old.file_id;
    UPDATE tag_intents SET file_id = new.file_id WHERE file_id = old.file_id;
END;
