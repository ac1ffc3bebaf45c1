export const REPLAY_TABLES = `
  CREATE TABLE kept_projects (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    folder TEXT NOT NULL,
    given INTEGER NOT NULL,
    listing TEXT NOT NULL,
    revision INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE cut_decisions (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request INTEGER NOT NULL,
    path TEXT NOT NULL,
    object TEXT,
    size INTEGER,
    executable INTEGER NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (session, request, path)
  ) STRICT;
  CREATE TABLE remade_files (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request INTEGER NOT NULL,
    path TEXT NOT NULL,
    object TEXT,
    executable INTEGER NOT NULL,
    command TEXT NOT NULL,
    PRIMARY KEY (session, request, path)
  ) STRICT;
`;

export const CUT_BASE_TABLES = `
  CREATE TABLE cut_bases (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request INTEGER NOT NULL,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (session, request)
  ) STRICT;
`;
