export const UPKEEP_TABLES = ``;
