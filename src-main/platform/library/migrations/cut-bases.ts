export const CUT_BASES_TABLE = `
  CREATE TABLE cut_bases (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request INTEGER NOT NULL,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (session, request)
  ) STRICT;
`;
