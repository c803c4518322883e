-- The searches that filled a playlist, one on each line. Its excerpts are cut to fit them.
ALTER TABLE playlist_versions ADD briefs TEXT NOT NULL DEFAULT '';
