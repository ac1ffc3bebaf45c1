export const AUDIT_TABLES = `
  -- The columns from summary on are filled together, once the judge has read the whole log.
  CREATE TABLE audits (
    id TEXT PRIMARY KEY,
    session TEXT REFERENCES sessions ON DELETE CASCADE,
    rollout TEXT REFERENCES rollouts ON DELETE CASCADE,
    judge TEXT NOT NULL,
    cheap INTEGER NOT NULL,
    labels TEXT NOT NULL,
    steps INTEGER NOT NULL,
    job INTEGER,
    error TEXT,
    updated INTEGER NOT NULL,
    summary TEXT,
    results TEXT,
    record TEXT,
    reading TEXT
  ) STRICT;
  CREATE INDEX audits_by_session ON audits (session);
  CREATE INDEX audits_by_rollout ON audits (rollout);
  CREATE TABLE audit_steps (
    audit TEXT NOT NULL REFERENCES audits ON DELETE CASCADE,
    n INTEGER NOT NULL,
    step TEXT NOT NULL,
    PRIMARY KEY (audit, n)
  ) STRICT;
  CREATE TABLE audit_corrections (
    id INTEGER PRIMARY KEY,
    audit TEXT NOT NULL REFERENCES audits ON DELETE CASCADE,
    correction TEXT NOT NULL
  ) STRICT;
  CREATE INDEX audit_corrections_by_audit ON audit_corrections (audit);

  ALTER TABLE model_answers ADD COLUMN session TEXT REFERENCES sessions ON DELETE CASCADE;
  ALTER TABLE model_answers ADD COLUMN rollout TEXT REFERENCES rollouts ON DELETE CASCADE;
  CREATE INDEX model_answers_by_session ON model_answers (session) WHERE session NOT NULL;
  CREATE INDEX model_answers_by_rollout ON model_answers (rollout) WHERE rollout NOT NULL;
`;
