import { AUDIT_TABLES } from './migrations/audit';
import { AUTHORING_TABLES } from './migrations/authoring';
import { CALIBRATIONS_TABLE } from './migrations/calibrations';
import { CUT_BASES_TABLE } from './migrations/cut-bases';
import { EFFECTS_TABLES } from './migrations/effects';
import { LEDGER_TABLES } from './migrations/ledger';
import { MODELS_TABLES } from './migrations/models';
import { PROJECT_DISMISSALS_TABLE } from './migrations/project-dismissals';
import { ROLLOUTS_TABLES } from './migrations/rollouts';
import { UPKEEP_TABLES } from './migrations/upkeep';

/** The library's format version is the number of these that it has run. One that was released never changes. */
export const MIGRATIONS: string[] = [
  `
  -- platform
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

  -- sessions
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    format TEXT NOT NULL,
    native_id TEXT NOT NULL,
    title TEXT NOT NULL,
    root TEXT NOT NULL,
    log TEXT NOT NULL,
    request_hashes TEXT NOT NULL,
    entries INTEGER NOT NULL,
    last_time REAL NOT NULL,
    scripted INTEGER NOT NULL,
    notices TEXT NOT NULL,
    revision INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_native_id ON sessions (format, native_id);
  CREATE TABLE log_blocks (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    file TEXT NOT NULL,
    start INTEGER NOT NULL,
    length INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (session, file, start)
  ) STRICT;
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL,
    request INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session, key)
  ) STRICT;
  CREATE VIRTUAL TABLE passage_index USING fts5 (
    request, other, prefix = 1, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
  );
  CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    DELETE FROM passage_index WHERE rowid = old.id;
  END;

  -- replay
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

  -- tasks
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
  CREATE TABLE results (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    version INTEGER NOT NULL,
    delivery TEXT NOT NULL,
    files TEXT NOT NULL,
    message TEXT,
    commands TEXT,
    items TEXT NOT NULL,
    warnings TEXT NOT NULL,
    sandboxed INTEGER NOT NULL,
    time INTEGER NOT NULL,
    FOREIGN KEY (task, version) REFERENCES task_versions ON DELETE CASCADE
  ) STRICT;
  CREATE TABLE result_decisions (
    id INTEGER PRIMARY KEY,
    result TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
    item TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    time INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX result_decisions_by_result ON result_decisions (result);

  -- api
  CREATE TABLE followed_logs (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    revision INTEGER NOT NULL,
    sources TEXT,
    remarks TEXT NOT NULL
  ) STRICT;
  `,
  MODELS_TABLES,
  AUTHORING_TABLES,
  ROLLOUTS_TABLES,
  AUDIT_TABLES,
  EFFECTS_TABLES,
  LEDGER_TABLES,
  UPKEEP_TABLES,
  CUT_BASES_TABLE,
  CALIBRATIONS_TABLE,
  PROJECT_DISMISSALS_TABLE,
];
