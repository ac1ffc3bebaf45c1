export const effectsRoutes = {};
