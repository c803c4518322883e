-- A cleared play or skip stays out of sight until the next clearing, so that it can be brought back.
ALTER TABLE history ADD cleared INTEGER NOT NULL DEFAULT 0;

-- The batch of tag writes in which these stars were typed. They go when it is undone.
ALTER TABLE history ADD tag_batch INTEGER;
CREATE INDEX stars_by_recording ON history (recording_id) WHERE stars NOT NULL;
