export const FOLLOWED_LOG_TABLES = `
  CREATE TABLE followed_logs (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    revision INTEGER NOT NULL,
    sources TEXT,
    remarks TEXT NOT NULL
  ) STRICT;
`;
