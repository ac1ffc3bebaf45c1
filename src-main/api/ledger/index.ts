export const ledgerRoutes = {};
