-- What MusicBrainz and Wikipedia say, by MusicBrainz's ID. `tags` is JSON: each tag's votes.
-- `article` is the title in Wikipedia: NULL until asked for, and empty if there is none.
CREATE TABLE community_artists (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    about TEXT NOT NULL,
    tags TEXT NOT NULL,
    article TEXT,
    introduction TEXT NOT NULL DEFAULT ''
);

-- A key stands for an artist or an album of the library: library/catalog/community.py makes it.
-- A row says that it was asked about. `candidates` is a JSON list of IDs.
CREATE TABLE artist_lookups (
    key TEXT PRIMARY KEY,
    candidates TEXT NOT NULL,
    artist_id TEXT,
    settled_by TEXT
) WITHOUT ROWID;

-- `artist_ids` is a JSON list: those who are credited with an album of this title.
CREATE TABLE album_lookups (key TEXT PRIMARY KEY, artist_ids TEXT NOT NULL, tags TEXT NOT NULL);

-- Made by people, so never forgotten. NULL means none of the candidates.
CREATE TABLE artist_picks (key TEXT PRIMARY KEY, artist_id TEXT) WITHOUT ROWID;

CREATE TABLE lookup_settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

INSERT INTO stamps (name) VALUES ('community');

CREATE TRIGGER community_artists_inserted AFTER INSERT ON community_artists BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER community_artists_updated AFTER UPDATE ON community_artists BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER community_artists_deleted AFTER DELETE ON community_artists BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;

CREATE TRIGGER artist_lookups_inserted AFTER INSERT ON artist_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER artist_lookups_updated AFTER UPDATE ON artist_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER artist_lookups_deleted AFTER DELETE ON artist_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;

CREATE TRIGGER album_lookups_inserted AFTER INSERT ON album_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER album_lookups_updated AFTER UPDATE ON album_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER album_lookups_deleted AFTER DELETE ON album_lookups BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;

CREATE TRIGGER artist_picks_inserted AFTER INSERT ON artist_picks BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER artist_picks_updated AFTER UPDATE ON artist_picks BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
CREATE TRIGGER artist_picks_deleted AFTER DELETE ON artist_picks BEGIN
    UPDATE stamps SET stamp = random() WHERE name = 'community';
END;
