export const JOB_TABLES = `
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    detail TEXT NOT NULL DEFAULT '',
    fraction REAL,
    owner INTEGER NOT NULL,
    started INTEGER NOT NULL,
    heartbeat INTEGER NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0
  ) STRICT;
`;

export const TRASH_TABLES = `
  CREATE TABLE trash (
    entry INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    removed INTEGER NOT NULL
  ) STRICT;
  -- A row as it was before the removal, and as it was afterwards if the removal only changed it.
  CREATE TABLE trash_rows (
    step INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES trash ON DELETE CASCADE,
    source TEXT NOT NULL,
    was BLOB NOT NULL,
    became BLOB
  ) STRICT;
  CREATE INDEX trash_rows_by_entry ON trash_rows (entry);
  CREATE INDEX trash_rows_by_source ON trash_rows (source, entry);
`;
