export const PACKAGE_HOST_TABLES = `
  CREATE TABLE package_hosts (host TEXT PRIMARY KEY) STRICT;
`;
