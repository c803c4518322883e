-- What people made. The first few are there to start with, and can be removed like any other.

CREATE TABLE axes (
    id INTEGER PRIMARY KEY,
    low TEXT NOT NULL,
    high TEXT NOT NULL
);
INSERT INTO axes (low, high) VALUES
    ('quiet', 'loud'),
    ('slow', 'fast'),
    ('acoustic', 'electronic'),
    ('sad', 'happy'),
    ('instrumental', 'vocals');

-- What can be computed again. At most one row, kept so that the map looks the same each day.

CREATE TABLE map_layout (
    method TEXT NOT NULL,
    tracks INTEGER NOT NULL,
    landmarks BLOB NOT NULL,
    places BLOB NOT NULL
);
