import { job, mutation } from '../../rpc/procedure';

export const sampleRoutes = {
  /** Imports the sample session and adds whichever of its task, suite, audit, study and project the library lacks. */
  open: mutation('sessions', 'tasks', 'results', 'audits', 'studies', 'ledger').handler(
    job('Building the sample', async (engine, _, progress) => (await import('./sample')).openSample(engine, progress)),
  ),
};
