// `cutpoint doctor`: whether this machine has what Cutpoint needs. It changes nothing and starts no agent.
import { z } from 'zod';
import type { DoctorCheck, Examined } from '../../model/doctor';
import { procedure } from '../procedure';
import { examineAgents, examineHooks } from './agents';
import { examineLibrary } from './library';
import { examineModels, testModels } from './models';
import { examineGit, examineSandbox } from './programs';

const inArea = (area: DoctorCheck['area'], examined: Examined[]): DoctorCheck[] =>
  examined.map((one) => ({ area, ...one }));

export const doctor = procedure
  .input(z.object({ testModels: z.boolean().optional() }).default({}))
  .handler(async (call): Promise<{ ok: boolean; checks: DoctorCheck[] }> => {
    const { engine } = call.context;
    const { examined, models } = examineLibrary(engine);
    const asking = call.input.testModels && models?.length;
    const checks = [
      ...inArea('sandbox', await examineSandbox()),
      ...inArea('git', [await examineGit()]),
      ...inArea('agents', [...examineAgents(), ...(await examineHooks(engine.folder))]),
      ...inArea('models', asking ? await testModels(models, call) : examineModels(models)),
      ...inArea('library', examined),
    ];
    return { ok: checks.every(({ state }) => state !== 'problem'), checks };
  });
