export const upkeepRoutes = {};
