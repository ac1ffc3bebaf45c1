export const MODEL_TABLES = `
  CREATE TABLE models (
    name TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    calls INTEGER NOT NULL DEFAULT 0,
    cached INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE TABLE model_roles (
    role TEXT NOT NULL,
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    votes INTEGER NOT NULL,
    PRIMARY KEY (role, model)
  ) STRICT;
  CREATE TABLE model_answers (
    model TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
    key TEXT NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (model, key)
  ) STRICT;

  -- What a result needs so that it can be graded again, and every judge's word on it, which a regrade does not erase.
`;
