export const PROJECT_DISMISSALS_TABLE = `
  CREATE TABLE project_dismissals (
    project TEXT NOT NULL,
    key TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (project, key)
  ) STRICT;
`;
