/** `rollouts.withheld` is the arm: 0 with the Background, 1 without, and 2 with the dialogue. */
export const ROLLOUT_TABLES = `
  CREATE TABLE suites (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    access TEXT NOT NULL DEFAULT '{}'
  ) STRICT;
  CREATE TABLE suite_tasks (
    suite TEXT NOT NULL REFERENCES suites ON DELETE CASCADE,
    task TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (suite, task),
    FOREIGN KEY (task, version) REFERENCES task_versions ON DELETE CASCADE
  ) STRICT;
  CREATE TABLE suite_setups (
    suite TEXT NOT NULL REFERENCES suites ON DELETE CASCADE,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    local INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (suite, name)
  ) STRICT;
  CREATE TABLE rollouts (
    id TEXT PRIMARY KEY,
    suite TEXT NOT NULL,
    task TEXT NOT NULL,
    setup TEXT NOT NULL,
    round INTEGER NOT NULL,
    withheld INTEGER NOT NULL,
    state TEXT NOT NULL,
    job INTEGER,
    scratch TEXT,
    result TEXT UNIQUE REFERENCES results ON DELETE SET NULL,
    session TEXT REFERENCES sessions ON DELETE SET NULL,
    facts TEXT NOT NULL DEFAULT '{}',
    error TEXT,
    UNIQUE (suite, task, setup, round, withheld),
    FOREIGN KEY (suite, task) REFERENCES suite_tasks ON DELETE CASCADE,
    FOREIGN KEY (suite, setup) REFERENCES suite_setups ON DELETE CASCADE
  ) STRICT;
  CREATE INDEX rollouts_by_session ON rollouts (session);
  CREATE TABLE rollout_output (
    rollout TEXT PRIMARY KEY REFERENCES rollouts ON DELETE CASCADE,
    text TEXT NOT NULL
  ) STRICT;
  -- A report then shows the gap, and does not quietly count one run fewer.
  CREATE TRIGGER rollout_result_removed BEFORE DELETE ON results BEGIN
    UPDATE rollouts SET state = 'error', error = 'Its result was removed.' WHERE result = old.id;
  END;
  CREATE TABLE folder_tasks (
    folder TEXT PRIMARY KEY,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE
  ) STRICT;
`;

/** How many rollouts the suite's last run ran at once, if it was told. */
export const SUITE_RUN_TABLES = `
  CREATE TABLE suite_runs (
    suite TEXT PRIMARY KEY REFERENCES suites ON DELETE CASCADE,
    parallel INTEGER NOT NULL
  ) STRICT;
`;
