export const EFFECTS_TABLES = ``;
