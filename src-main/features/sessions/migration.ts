export const SESSION_TABLES = `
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
`;

export const SESSION_NUMBERING_TABLES = `
  -- A session that has no row here still has the request numbers that Cutpoint 0.1.0 gave it.
  CREATE TABLE session_numberings (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    renumbered TEXT
  ) STRICT;
`;
