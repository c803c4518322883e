-- A result or a problem for each recording and analyser, in place of one blob with one version.

-- The names of a result's values, joined by commas, so that any version's result can be read.
CREATE TABLE result_columns (
    id INTEGER PRIMARY KEY,
    detectors TEXT NOT NULL,
    measures TEXT NOT NULL,
    UNIQUE (detectors, measures)
);

CREATE TABLE results (
    subject INTEGER NOT NULL, -- a recording; a file, for an analyser that needs the file
    analyser TEXT NOT NULL,
    state TEXT NOT NULL, -- that file's size and times; empty for a recording
    tried INTEGER NOT NULL, -- the version that ran last
    problem TEXT, -- why that run failed
    version INTEGER, -- the version that made the rest; NULL until one succeeds
    columns_id INTEGER REFERENCES result_columns,
    detectors BLOB, -- float16
    measures BLOB, -- float32
    vector BLOB, -- float16
    data TEXT, -- JSON
    UNIQUE (subject, analyser)
);
CREATE INDEX results_with_problems ON results (analyser, subject) WHERE problem IS NOT NULL;

-- Apart from `results`, since they are bulky and read for one track at a time.
CREATE TABLE excerpt_scores (
    recording_id INTEGER NOT NULL REFERENCES recordings,
    analyser TEXT NOT NULL,
    starts BLOB NOT NULL,
    levels BLOB NOT NULL,
    UNIQUE (recording_id, analyser)
);

-- Upgrades and requests. New and changed tracks wait by `tracks.turn`, and go first.
CREATE TABLE wanted (
    track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
    analyser TEXT NOT NULL,
    place INTEGER NOT NULL DEFAULT 0, -- a higher place goes sooner
    checkpoint TEXT, -- JSON: how far a streaming analyser got
    PRIMARY KEY (track_id, analyser)
);
CREATE INDEX wanted_in_order ON wanted (place DESC, track_id, analyser);

-- One row: how the summaries in `figures` are laid out, and the analysers' versions for which
-- upgrades were last queued.
CREATE TABLE hearing_stamps (
    layout INTEGER NOT NULL,
    edition TEXT NOT NULL
);
INSERT INTO hearing_stamps VALUES (2398902116, '');

-- The old summary held 100 detectors, 15 measures and a direction.
INSERT INTO result_columns VALUES
    (1, 'msd:rock,msd:pop,msd:alternative,msd:indie,msd:electronic,msd:female vocalists,'
        || 'msd:dance,msd:00s,msd:alternative rock,msd:jazz,msd:beautiful,msd:metal,msd:chillout,'
        || 'msd:male vocalists,msd:classic rock,msd:soul,msd:indie rock,msd:mellow,'
        || 'msd:electronica,msd:80s,msd:folk,msd:90s,msd:chill,msd:instrumental,msd:punk,'
        || 'msd:oldies,msd:blues,msd:hard rock,msd:ambient,msd:acoustic,msd:experimental,'
        || 'msd:female vocalist,msd:guitar,msd:hip-hop,msd:70s,msd:party,msd:country,'
        || 'msd:easy listening,msd:sexy,msd:catchy,msd:funk,msd:electro,msd:heavy metal,'
        || 'msd:progressive rock,msd:60s,msd:rnb,msd:indie pop,msd:sad,msd:house,msd:happy,'
        || 'mtt:guitar,mtt:classical,mtt:slow,mtt:techno,mtt:strings,mtt:drums,mtt:electronic,'
        || 'mtt:rock,mtt:fast,mtt:piano,mtt:ambient,mtt:beat,mtt:violin,mtt:vocal,mtt:synth,'
        || 'mtt:female,mtt:indian,mtt:opera,mtt:male,mtt:singing,mtt:vocals,mtt:no vocals,'
        || 'mtt:harpsichord,mtt:loud,mtt:quiet,mtt:flute,mtt:woman,mtt:male vocal,mtt:no vocal,'
        || 'mtt:pop,mtt:soft,mtt:sitar,mtt:solo,mtt:man,mtt:classic,mtt:choir,mtt:voice,'
        || 'mtt:new age,mtt:dance,mtt:male voice,mtt:female vocal,mtt:beats,mtt:harp,mtt:cello,'
        || 'mtt:no voice,mtt:weird,mtt:country,mtt:metal,mtt:female voice,mtt:choral', ''),
    (2, '', 'bpm'),
    (3, '', 'key,major,tonality'),
    (4, '', 'loudness,dynamics,brightness,bass,noisiness,pulse,onsets,attack,dissonance,'
        || 'harmonic_change,bandwidth');

-- Rows move one by one, so that the file reuses their room and does not grow by half.
CREATE TRIGGER excerpts_moved AFTER DELETE ON excerpts BEGIN
    INSERT INTO excerpt_scores VALUES (old.recording_id, 'musicnn', old.starts, old.detectors);
END;
CREATE TRIGGER embedding_moved AFTER DELETE ON embeddings BEGIN
    INSERT INTO results
    SELECT recording_id, column2, '', version, NULL, version, column1,
        substr(summary, 1, column3), substr(summary, column4, column5),
        CASE column2 WHEN 'musicnn' THEN old.embedding WHEN 'texture' THEN old.timbre END, NULL
    FROM figures CROSS JOIN (VALUES
        (1, 'musicnn', 200, 1, 0),
        (2, 'tempo', 0, 201, 4),
        (3, 'key', 0, 205, 12),
        (4, 'texture', 0, 217, 44))
    WHERE recording_id = old.recording_id;
END;
DELETE FROM excerpts;
DELETE FROM embeddings;
DROP TABLE excerpts;
DROP TABLE embeddings;
DROP INDEX figures_by_version;
ALTER TABLE figures DROP COLUMN version;
UPDATE feature_map SET method = 'kernel 1, musicnn 1, tempo 1, key 1, texture 1'
    WHERE method = 'kernel 1, analysis 1';

-- Every track of the recording has changed, and the learnt words' features need a new fit.
CREATE TRIGGER summary_changed AFTER UPDATE OF summary ON figures
WHEN new.summary != old.summary BEGIN
    UPDATE tracks SET recording_id = recording_id WHERE recording_id = new.recording_id;
    UPDATE feature_map SET fitted_to = 0 WHERE fitted_to > 0;
END;
