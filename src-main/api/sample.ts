import { addSample } from '../sample/sample';
import { addSampleAudit } from './audit/sample';
import { runCheck } from './authoring/checking';
import { addSampleStudy } from './effects/sample';
import { addSampleProject } from './ledger/sample';
import { mutation, job } from './procedure';
import { importSession } from './sessions/importing';
import { openSession } from './sessions/open-session';

export const sampleRoutes = {
  /** Imports the sample session and adds whichever of its task, suite, audit, study and project the library lacks. */
  open: mutation('sessions', 'tasks', 'results', 'audits', 'studies', 'ledger').handler(
    job('Building the sample', async (engine, _, progress) => {
      const opened = await addSample(engine.library, {
        importLog: async (log, project) => (await importSession(engine, log, { project, scripted: true }, progress)).id,
        replay: async (session, at) => (await openSession(engine, { session })).replay(at, { progress }),
        check: (task) => runCheck(engine, { task }, progress, 'checked'),
      });
      return {
        ...opened,
        ...(await addSampleAudit(engine, opened, progress)),
        ...(await addSampleStudy(engine, opened, progress)),
        ...(await addSampleProject(engine, opened, progress)),
      };
    }),
  ),
};
