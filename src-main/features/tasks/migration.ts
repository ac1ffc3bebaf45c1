export const TASK_TABLES = `
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    session TEXT,
    request INTEGER,
    text TEXT NOT NULL,
    material TEXT NOT NULL,
    updated INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE task_versions (
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    version INTEGER NOT NULL,
    text TEXT NOT NULL,
    material TEXT NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (task, version)
  ) STRICT;
  CREATE TABLE task_folders (folder TEXT PRIMARY KEY) STRICT;
`;

export const TASK_STATUS_TABLES = `
  -- The task is a library id or a folder's path, and so no foreign key.
  CREATE TABLE task_statuses (
    task TEXT NOT NULL,
    stamp TEXT NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (task, stamp)
  ) STRICT;
  CREATE TRIGGER task_removed AFTER DELETE ON tasks BEGIN
    DELETE FROM task_statuses WHERE task = old.id;
  END;
`;
