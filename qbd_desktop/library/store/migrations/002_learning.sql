-- The librarian's own words. A word's `key` is its spelling.key_of; `word` is how it is shown.

-- What people made.

CREATE TABLE taught_words (
    key TEXT PRIMARY KEY,
    word TEXT NOT NULL,
    stamp INTEGER NOT NULL -- random, and new after each change to its examples
) WITHOUT ROWID;

CREATE TABLE examples (
    key TEXT NOT NULL REFERENCES taught_words ON DELETE CASCADE,
    recording_id INTEGER NOT NULL REFERENCES recordings,
    fits INTEGER NOT NULL,
    PRIMARY KEY (key, recording_id)
) WITHOUT ROWID;
CREATE INDEX examples_by_recording ON examples (recording_id);

CREATE TABLE notes (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings,
    text TEXT NOT NULL
);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL CHECK (kind IN ('playlist', 'caption')),
    path BLOB NOT NULL UNIQUE
);

-- A playlist's name, or one caption.
CREATE TABLE imported_texts (
    id INTEGER PRIMARY KEY,
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    text TEXT NOT NULL
);
CREATE INDEX imported_texts_by_import ON imported_texts (import_id);

-- By file, since a track may be imported before it is heard, and by recording once that is known.
CREATE TABLE subjects (
    text_id INTEGER NOT NULL REFERENCES imported_texts ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files,
    start REAL NOT NULL,
    recording_id INTEGER REFERENCES recordings,
    PRIMARY KEY (text_id, file_id, start)
) WITHOUT ROWID;
CREATE INDEX subjects_by_file ON subjects (file_id);
CREATE INDEX subjects_by_recording ON subjects (recording_id);

-- What can be computed again.

-- Text files beside albums, kept so that an unplugged drive does not take its words away.
CREATE TABLE side_notes (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    text TEXT NOT NULL
);

-- One row. Each stamp is random, and new after each change to what it names.
CREATE TABLE learning_stamps (
    examples INTEGER NOT NULL,
    texts INTEGER NOT NULL,
    words INTEGER NOT NULL,
    feature_map INTEGER NOT NULL
);
INSERT INTO learning_stamps VALUES (0, 0, 0, 0);

-- At most one row: what the last update saw, to tell whether another is needed.
CREATE TABLE last_learning (
    state TEXT NOT NULL,
    labels TEXT NOT NULL,
    folders BLOB NOT NULL
);

CREATE TABLE feature_map (
    method TEXT NOT NULL,
    fitted_to INTEGER NOT NULL, -- how many recordings the library had
    arrays BLOB NOT NULL
);

-- The map's output for a run of recording ids. Zeros for a recording that it has not seen.
CREATE TABLE features (
    first_recording_id INTEGER PRIMARY KEY,
    features BLOB NOT NULL
);

CREATE TABLE learnt_words (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    word TEXT NOT NULL,
    source TEXT NOT NULL,
    is_label INTEGER NOT NULL,
    examples INTEGER NOT NULL,
    area REAL,
    error REAL NOT NULL,
    accuracy REAL NOT NULL,
    bits REAL NOT NULL,
    guessed INTEGER NOT NULL
);

-- Apart from `learnt_words`, which every search reads whole.
CREATE TABLE word_models (
    id INTEGER PRIMARY KEY,
    model BLOB,
    carrier_ids BLOB NOT NULL,
    mentioned_ids BLOB NOT NULL -- tracks of which only a review uses the word
);
