-- A track's sections. Each `form` is JSON; see library/structure/kept.py.

-- What a person made. Each level of detail has its own edits, so changing level loses none.
CREATE TABLE edited_sections (
    recording_id INTEGER NOT NULL REFERENCES recordings,
    detail INTEGER NOT NULL,
    form TEXT NOT NULL,
    PRIMARY KEY (recording_id, detail)
) WITHOUT ROWID;

CREATE TABLE chosen_details (
    recording_id INTEGER PRIMARY KEY REFERENCES recordings,
    detail INTEGER NOT NULL
);

-- Can be computed again. Kept so that a preview starts at once the second time.
CREATE TABLE found_sections (
    recording_id INTEGER NOT NULL REFERENCES recordings,
    detail INTEGER NOT NULL,
    version INTEGER NOT NULL,
    form TEXT NOT NULL,
    PRIMARY KEY (recording_id, detail)
) WITHOUT ROWID;
