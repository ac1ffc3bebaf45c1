// Model cards, rankings and the variance split for one suite's audits by one judge. Groups are never compared.
import { groupBy, recordFromKeys } from '../../../lib/collections';
import { bootstrapInterval, DEFAULT_SEED, mean } from '../../../lib/statistics';
import { count } from '../../../lib/words';
import type { AuditDigest } from '../report';
import type { AuditHead } from '../shared/audit';
import type { AuditGroup, CardValue, ModelCard } from '../shared/comparison';
import { AXES, HABITS, type ScoreName, SCORES } from '../shared/measures';
import { poolFindings } from './pooled';
import { pickScientistType } from './scientists';
import { splitHabits } from './variance-split';

type AuditedRun = AuditHead & AuditDigest;
type GroupKey = Pick<AuditGroup, 'suite' | 'judge' | 'cheap'>;

function buildCard(model: string, runs: AuditedRun[]): ModelCard {
  const values = recordFromKeys(AXES, (axis): CardValue => {
    const known = runs.flatMap((run) => run.values[axis] ?? []);
    const interval = bootstrapInterval(known, [0, 1], DEFAULT_SEED);
    return { value: known.length > 0 ? mean(known) : null, interval, runs: known.length };
  });
  const tasks = new Set(runs.map(({ task }) => task)).size;
  return { model, audits: runs.map(({ id }) => id), tasks, values, type: pickScientistType(values) };
}

/** Equal values share a rank. */
function rankModels(cards: ModelCard[], score: ScoreName): NonNullable<AuditGroup['rankings']>[ScoreName] {
  const rows = cards.map(({ model, values }) => ({ model, value: values[score].value }));
  return rows
    .toSorted((a, b) => (b.value ?? -1) - (a.value ?? -1))
    .map(({ model, value }) => ({
      model,
      rank: value === null ? null : 1 + rows.filter((other) => (other.value ?? -1) > value + 1e-12).length,
    }));
}

/** `unaudited` counts the suite's finished rollouts that are not among the runs. */
export function buildAuditGroup(about: GroupKey, runs: AuditedRun[], unaudited = 0): AuditGroup {
  const cards = [...groupBy(runs, ({ model }) => model)]
    .map(([model, own]) => buildCard(model, own))
    .sort((a, b) => a.model.localeCompare(b.model));
  const tasks = new Set(runs.map(({ task }) => task)).size;
  const isUneven = about.suite !== null && cards.some((card) => card.tasks < tasks);
  const isMixed = new Set(runs.flatMap(({ gainScale }) => gainScale ?? [])).size > 1;
  const logless = runs.filter(({ rollout, session }) => rollout && !session).length;
  const unlabelled = about.suite ? 0 : runs.filter(({ labels, loggedModel }) => !labels.model && !loggedModel).length;
  return {
    ...about,
    cards,
    rankings: about.suite && recordFromKeys(SCORES, (score) => rankModels(cards, score)),
    split: splitHabits({
      habits: [...HABITS],
      runs: runs.map(({ model, task, values }) => ({ model, task, values: HABITS.map((habit) => values[habit]) })),
    }),
    findings: poolFindings(runs),
    warnings: [
      unaudited > 0 && `Left out: ${count(unaudited, 'finished rollout')} with no such audit.`,
      logless > 0 && `Counted on what was printed alone: ${count(logless, 'rollout')} that left no log.`,
      unlabelled > 1 &&
        `${count(unlabelled, 'session')} name no model and have no model label, so a card pools them by agent, whichever models did the work.`,
      isUneven &&
        `Not every model has an audit on all ${count(tasks, 'task')}, so the ranking sets unlike work side by side.`,
      new Set(runs.map(({ countingVersion }) => countingVersion)).size > 1 &&
        'Some audits were counted by earlier rules. Audit those runs again before you compare them.',
      isMixed && 'Some runs have noisy results and some do not, so their gains are on different scales.',
    ].filter((warning) => warning !== false),
  };
}
