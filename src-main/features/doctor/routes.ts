// `cutpoint doctor`: whether this machine has what Cutpoint needs. It changes nothing.
import { z } from 'zod';
import { procedure } from '../../rpc/procedure';
import { diagnoseAgents, diagnoseHooks } from './agents';
import { diagnoseLibrary } from './library';
import { diagnoseModels, testModels } from './models';
import { diagnoseGit, diagnoseSandbox } from './programs';
import type { Diagnosis, DoctorCheck } from './shared/diagnosis';

const inArea = (area: DoctorCheck['area'], examined: Diagnosis[]): DoctorCheck[] =>
  examined.map((diagnosis) => ({ area, ...diagnosis }));

export const doctor = procedure
  .input(z.object({ testModels: z.boolean().optional() }).default({}))
  .handler(async (call): Promise<{ ok: boolean; checks: DoctorCheck[] }> => {
    const { engine } = call.context;
    const { examined, models } = diagnoseLibrary(engine);
    const asking = call.input.testModels && models?.length;
    const sandbox = await diagnoseSandbox();
    const hasSandbox = sandbox[0]?.state === 'ok';
    const checks = [
      ...inArea('sandbox', sandbox),
      ...inArea('git', [await diagnoseGit()]),
      ...inArea('agents', [...(await diagnoseAgents(hasSandbox)), ...(await diagnoseHooks(engine.folder))]),
      ...inArea('models', asking ? await testModels(models, call) : diagnoseModels(models)),
      ...inArea('library', examined),
    ];
    return { ok: checks.every(({ state }) => state !== 'problem'), checks };
  });
