export const MINING_TABLES = `
  -- What became of each work unit. It is mined again only if its stamp changes.
  CREATE TABLE mined_units (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    title TEXT NOT NULL,
    task TEXT,
    rejection TEXT,
    detail TEXT NOT NULL,
    PRIMARY KEY (session, request)
  ) STRICT;
  -- The sessions that a suite was mined from.
  CREATE TABLE mined_sessions (
    suite TEXT NOT NULL REFERENCES suites ON DELETE CASCADE,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (suite, session)
  ) STRICT;
`;
