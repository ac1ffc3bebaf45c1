export const SETUP_TABLES = `
  CREATE TABLE setups (name TEXT PRIMARY KEY, definition TEXT NOT NULL) STRICT;
`;
