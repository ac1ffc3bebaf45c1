export const PACKAGE_HOST_TABLES = `
  CREATE TABLE package_hosts (host TEXT PRIMARY KEY) STRICT;
`;

export const PROJECT_DEFAULTS_TABLES = `
  CREATE TABLE project_defaults (project TEXT PRIMARY KEY, defaults TEXT NOT NULL) STRICT;
`;
