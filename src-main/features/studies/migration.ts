export const STUDY_TABLES = `
  CREATE TABLE studies (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    definition TEXT NOT NULL,
    task TEXT,
    version INTEGER,
    suite TEXT REFERENCES suites ON DELETE CASCADE,
    plan TEXT,
    job INTEGER,
    FOREIGN KEY (task, version) REFERENCES task_versions ON DELETE CASCADE
  ) STRICT;
  CREATE TABLE study_measurements (
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
    mask TEXT NOT NULL,
    repeat INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (study, mask, repeat)
  ) STRICT;
  CREATE TABLE study_cache (
    key TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    version INTEGER NOT NULL,
    record TEXT NOT NULL,
    FOREIGN KEY (task, version) REFERENCES task_versions ON DELETE CASCADE
  ) STRICT;
  -- Surfaces that were read and exports that were written. They outlive their study, and stay hidden from episodes.
  CREATE TABLE study_files (
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (path, sha256)
  ) STRICT;
  CREATE TABLE study_episodes (
    id TEXT PRIMARY KEY,
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
    job INTEGER,
    scratch TEXT,
    session TEXT REFERENCES sessions ON DELETE SET NULL,
    record TEXT NOT NULL,
    output TEXT NOT NULL DEFAULT ''
  ) STRICT;
  CREATE INDEX study_episodes_by_study ON study_episodes (study);
  CREATE INDEX study_episodes_by_session ON study_episodes (session);
`;
