export const AUTHORING_TABLES = `
  CREATE TABLE cut_candidates (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    candidates TEXT NOT NULL
  ) STRICT;
  CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    item TEXT NOT NULL,
    flags TEXT NOT NULL,
    model TEXT,
    state TEXT NOT NULL
  ) STRICT;
  CREATE INDEX proposals_by_task ON proposals (task);
`;

export const CALIBRATION_TABLES = `
  -- Like a status, it belongs to the exact content of a library task or of a folder.
  CREATE TABLE calibrations (
    task TEXT NOT NULL,
    stamp TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (task, stamp)
  ) STRICT;
  CREATE TRIGGER calibrated_task_removed AFTER DELETE ON tasks BEGIN
    DELETE FROM calibrations WHERE task = old.id;
  END;
`;

export const DISMISSAL_TABLES = `
  CREATE TABLE project_dismissals (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (project, key)
  ) STRICT;
`;
