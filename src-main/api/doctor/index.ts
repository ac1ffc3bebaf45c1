// Whether this machine has what Cutpoint needs. Looking changes nothing, starts no agent and asks no model.
import { z } from 'zod';
import type { DoctorCheck, Examined } from '../../model/doctor';
import { procedure } from '../procedure';
import { examineAgents, examineHooks } from './agents';
import { examineLibrary } from './library';
import { examineModels, testModels } from './models';
import { examineGit, examineSandbox } from './programs';

const within = (area: DoctorCheck['area'], examined: Examined[]): DoctorCheck[] =>
  examined.map((one) => ({ area, ...one }));

export const doctor = procedure
  .input(z.object({ testModels: z.boolean().optional() }).default({}))
  .handler(async ({ context, input, signal }): Promise<{ ok: boolean; checks: DoctorCheck[] }> => {
    const { folder } = context.engine;
    const { examined, models } = examineLibrary(folder);
    const asking = input.testModels && models?.length;
    const checks = [
      ...within('sandbox', await examineSandbox()),
      ...within('git', [await examineGit()]),
      ...within('agents', [...examineAgents(), ...(await examineHooks(folder))]),
      ...within('models', asking ? await testModels(models, context, signal) : examineModels(models)),
      ...within('library', examined),
    ];
    return { ok: checks.every(({ state }) => state !== 'problem'), checks };
  });
