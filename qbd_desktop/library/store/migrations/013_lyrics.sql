-- Lyrics: a track's own, or a recording's transcript. All of it can be read or heard again.

-- A change of text makes a new row, so the last id tells whether anything has changed.
CREATE TABLE lyrics (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id INTEGER UNIQUE REFERENCES tracks ON DELETE CASCADE,
    recording_id INTEGER UNIQUE REFERENCES recordings,
    source TEXT NOT NULL CHECK (source IN ('tags', 'lrc', 'transcribed')),
    language TEXT, -- NULL until it has been told; empty where it is in doubt
    is_empty INTEGER NOT NULL, -- a track has lost its lyrics, or no words were heard
    words TEXT NOT NULL, -- folded, for matching
    lines TEXT NOT NULL -- JSON: [text, start] for each
);
-- So that listing them does not read their texts.
CREATE INDEX lyrics_in_brief ON lyrics (id, track_id, recording_id, language, is_empty);
CREATE INDEX lyrics_untold ON lyrics (id) WHERE language IS NULL;

-- Each text's words and pairs of words. Entries outlive their row, whose id is not used again.
CREATE VIRTUAL TABLE lyrics_index USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'"
);

CREATE TABLE lyrics_meanings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lyrics_id INTEGER NOT NULL UNIQUE REFERENCES lyrics ON DELETE CASCADE,
    vector BLOB NOT NULL -- int8
);
