// Audits of many runs: which rollouts of a suite can have one, and what the finished ones say together.
import { groupOf } from '../../audit/across/groups';
import { listAudits } from '../../audit/store';
import type { AuditGroup } from '../../model/audit/across';
import { CutpointError } from '../../model/errors';
import { isControl, type Rollout } from '../../model/suite';
import { listSome } from '../../model/words';
import type { Library } from '../../platform/library/library';
import { groupBy } from '../../reports/runs';
import { getSuite, listRollouts } from '../../rollouts/store';
import type { Engine } from '../engine';
import { hasSteps } from './target';

/** In a control, no agent ran. */
function agentsOf(library: Library, suite: string): { id: string; name: string; rollouts: Rollout[] } {
  const { id, name, setups } = getSuite(library, suite);
  const controls = setups.filter(isControl).map((setup) => setup.name);
  return { id, name, rollouts: listRollouts(library, id).filter(({ setup }) => !controls.includes(setup)) };
}

export async function targetsOf(engine: Engine, suite: string): Promise<{ targets: string[]; warnings: string[] }> {
  const { name, rollouts } = agentsOf(engine.library, suite);
  const targets: string[] = [];
  const unfinished: string[] = [];
  const empty: string[] = [];
  for (const rollout of rollouts) {
    if (rollout.state !== 'done') unfinished.push(`${rollout.id} (${rollout.state})`);
    else ((await hasSteps(engine, rollout)) ? targets : empty).push(rollout.id);
  }
  const warnings = Object.entries({ 'they are not done': unfinished, 'the agent said and did nothing': empty }).flatMap(
    ([why, ids]) => (ids.length > 0 ? `Rollouts left out, since ${why}: ${listSome(ids)}.` : []),
  );
  if (targets.length > 0) return { targets, warnings };
  throw new CutpointError(
    'bad-input',
    [`The suite ${name} has no rollout of an agent to audit.`, ...warnings].join(' '),
  );
}

export function groupsIn(library: Library, only?: string): AuditGroup[] {
  const wanted = only === undefined ? undefined : getSuite(library, only).id;
  const runs = listAudits(library).flatMap(({ digest, ...head }) =>
    digest && (wanted === undefined || head.suite === wanted) ? { ...head, ...digest } : [],
  );
  return [...groupBy(runs, ({ suite, judge, cheap }) => JSON.stringify([suite, judge, cheap])).values()].flatMap(
    (own) =>
      own.slice(0, 1).map(({ suite, judge, cheap }) => {
        if (suite === undefined) return groupOf({ suite: null, judge, cheap }, own);
        const { rollouts, ...about } = agentsOf(library, suite);
        const audited = new Set(own.map(({ rollout }) => rollout));
        const lacking = rollouts.filter(({ id, state }) => state === 'done' && !audited.has(id));
        return groupOf({ suite: about, judge, cheap }, own, lacking.length);
      }),
  );
}
