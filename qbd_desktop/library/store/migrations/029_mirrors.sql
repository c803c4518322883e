-- Folders in which every playlist and saved search is kept as M3U8.
CREATE TABLE mirrors (
    path BLOB PRIMARY KEY,
    drive BLOB NOT NULL -- where its drive is mounted
) WITHOUT ROWID;
-- `Store.writing` renews the first while there is a mirror. The second never changes.
INSERT INTO stamps (name) VALUES ('anything'), ('identity');
