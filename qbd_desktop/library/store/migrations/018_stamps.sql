-- A stamp is random, and new after each change to its tables. `changes_to` reads it for a memo.
CREATE TABLE stamps (name TEXT PRIMARY KEY, stamp INTEGER NOT NULL DEFAULT (random())) WITHOUT ROWID;
INSERT INTO stamps (name) VALUES ('lyrics'), ('covers');

CREATE TRIGGER lyrics_inserted AFTER INSERT ON lyrics BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;
CREATE TRIGGER lyrics_updated AFTER UPDATE ON lyrics BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;
CREATE TRIGGER lyrics_deleted AFTER DELETE ON lyrics BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;

CREATE TRIGGER lyrics_meanings_inserted AFTER INSERT ON lyrics_meanings BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;
CREATE TRIGGER lyrics_meanings_updated AFTER UPDATE ON lyrics_meanings BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;
CREATE TRIGGER lyrics_meanings_deleted AFTER DELETE ON lyrics_meanings BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'lyrics';
END;

CREATE TRIGGER covers_inserted AFTER INSERT ON covers BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'covers';
END;
CREATE TRIGGER covers_updated AFTER UPDATE ON covers BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'covers';
END;
CREATE TRIGGER covers_deleted AFTER DELETE ON covers BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'covers';
END;
