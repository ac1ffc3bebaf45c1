export const CALIBRATIONS_TABLE = `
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
