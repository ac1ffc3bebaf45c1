export const RESULT_TABLES = `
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
`;

export const JUDGED_RESULT_TABLES = `
  CREATE TABLE result_logs (
    result TEXT PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    log BLOB NOT NULL
  ) STRICT;
  CREATE TABLE result_opinions (
    result TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
    item TEXT NOT NULL,
    judge TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (result, item, judge)
  ) STRICT;
  CREATE TABLE blind_decisions (
    decision INTEGER PRIMARY KEY REFERENCES result_decisions ON DELETE CASCADE
  ) STRICT;
`;

/** The judged items whose verdict a person was shown. Grading by hand showed those of the results that exist already. */
export const SEEN_VERDICT_TABLES = `
  CREATE TABLE seen_verdicts (
    result TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
    item TEXT NOT NULL,
    PRIMARY KEY (result, item)
  ) STRICT;
  INSERT INTO seen_verdicts SELECT DISTINCT result, item FROM result_opinions
    WHERE result NOT IN (SELECT result FROM rollouts WHERE result NOT NULL);
`;
