// Audits of many runs: which rollouts of a suite can be audited, and what the finished audits say together.
import fs from 'node:fs';
import { groupBy } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { warningAbout } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import type { Engine } from '../../rpc/engine';
import { isControl } from '../agents/shared/setup';
import type { Rollout } from '../rollouts/shared/suite';
import { listRollouts } from '../rollouts/store';
import { findSuite, getSuite } from '../rollouts/suite-store';
import { buildAuditGroup } from './comparison/groups';
import type { AuditGroup } from './shared/comparison';
import { listAudits } from './store';
import { hasSteps } from './target';

type Targets = { targets: string[]; warnings: string[] };

/** A suite with its rollouts, but without those of controls, in which no agent ran. */
function getAgentRollouts(library: Library, suite: string): { id: string; name: string; rollouts: Rollout[] } {
  const { id, name, setups } = getSuite(library, suite);
  const controls = setups.filter(isControl).map((setup) => setup.name);
  return { id, name, rollouts: listRollouts(library, id).filter(({ setup }) => !controls.includes(setup)) };
}

/** The finished rollouts of a suite's agents. The warnings name those that are left out. */
export async function listSuiteTargets(engine: Engine, suite: string): Promise<Targets> {
  const { name, rollouts } = getAgentRollouts(engine.library, suite);
  const targets: string[] = [];
  const unfinished: string[] = [];
  const empty: string[] = [];
  for (const rollout of rollouts) {
    if (rollout.state !== 'done') unfinished.push(`${rollout.id} (${rollout.state})`);
    else ((await hasSteps(engine, rollout)) ? targets : empty).push(rollout.id);
  }
  const warnings = [
    ...warningAbout('Rollouts left out, since they are not done', unfinished),
    ...warningAbout('Rollouts left out, since the agent said and did nothing', empty),
  ];
  if (targets.length > 0) return { targets, warnings };
  throw badInput([`The suite ${name} has no rollout of an agent to audit.`, ...warnings].join(' '));
}

/** The id of a session or rollout, a path, and the name of an existing file all win over a suite of that name. */
const isSuite = (engine: Engine, name: string): boolean =>
  /^u-[\da-f]+$/.test(name) ||
  (!/^[so]-[\da-f]+$|[\\/]/.test(name) && !fs.existsSync(name) && findSuite(engine.library, name) !== undefined);

/** Replaces each suite among the names with its rollouts. */
export async function expandTargets(engine: Engine, names: string[]): Promise<Targets> {
  const found: Targets[] = [];
  for (const name of names)
    found.push(isSuite(engine, name) ? await listSuiteTargets(engine, name) : { targets: [name], warnings: [] });
  const targets = [...new Set(found.flatMap((part) => part.targets))];
  return { targets, warnings: found.flatMap((part) => part.warnings) };
}

export function listAuditGroups(library: Library, only?: string): AuditGroup[] {
  const wanted = only === undefined ? undefined : getSuite(library, only).id;
  const runs = listAudits(library).flatMap(({ digest, ...head }) =>
    digest && (wanted === undefined || head.suite === wanted) ? { ...head, ...digest } : [],
  );
  return [...groupBy(runs, ({ suite, judge, cheap }) => JSON.stringify([suite, judge, cheap])).values()].map((own) => {
    const { suite, judge, cheap } = own[0] as (typeof runs)[number];
    if (suite === undefined) return buildAuditGroup({ suite: null, judge, cheap }, own);
    const { rollouts, ...about } = getAgentRollouts(library, suite);
    const audited = new Set(own.map(({ rollout }) => rollout));
    const unaudited = rollouts.filter(({ id, state }) => state === 'done' && !audited.has(id));
    return buildAuditGroup({ suite: about, judge, cheap }, own, unaudited.length);
  });
}
