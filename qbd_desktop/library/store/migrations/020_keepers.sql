-- How one copy falls short of another, and which copy people chose to keep.

ALTER TABLE likenesses ADD COLUMN first_loss TEXT;
ALTER TABLE likenesses ADD COLUMN second_loss TEXT;
-- Of the comparison. An older verdict still groups tracks, but makes none a lesser copy.
ALTER TABLE likenesses ADD COLUMN version INTEGER NOT NULL DEFAULT 0;

-- A row for each recording that was in the group, so a copy that comes later is not given up unseen.
CREATE TABLE keepers (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    other_id INTEGER NOT NULL REFERENCES recordings ON DELETE RESTRICT,
    file_id INTEGER NOT NULL REFERENCES files, -- which of the recording's twins
    PRIMARY KEY (recording_id, other_id)
) WITHOUT ROWID;
