// The sample's audit. A stand-in for the LLM judge gives stored answers, which are then validated like any judge's.
import fs from 'node:fs';
import { parse } from 'yaml';
import type { Progress } from '../../lib/progress';
import { inTransaction } from '../../platform/library/library';
import { NO_USAGE } from '../../platform/llm/shared/settings';
import { type LlmSchema, toLlmSchema } from '../../platform/llm/transport';
import { packageFile } from '../../platform/locations';
import type { Engine } from '../../rpc/engine';
import { runExtraction } from '../audits/extraction/extraction';
import { auditCallSize, type AuditJudge, type AuditRequest } from '../audits/extraction/judge';
import { readLoggedResults } from '../audits/input-tables';
import { beginAudit, findAudit, finishAudit, saveLoggedResults, saveRunLabels } from '../audits/store';
import { loadAuditTarget } from '../audits/target';

type Fields = Record<string, unknown>;

interface StoredAnswers extends Record<'acts' | 'stances' | 'readings', (Fields & { id?: string; step?: number })[]> {
  ideas: Record<string, string>;
  groups: Record<string, { why: string; ids: string[] }[]>;
  answers: Record<string, Record<string, Fields>>;
}

const JUDGE = 'sample/stored-answers';
const LABELS = { model: 'scripted model', task: 'Reproduce Pegasos' };
const ACTS: Record<string, string> = { L: 'launch', C: 'check', P: 'probe', R: 'revise' };

const sampleAuditFile = (name: string): string => packageFile('resources', 'sample-audit', name);

/** Shapes a stored answer to the schema: absent fields become null, and a list stands for an object's fields. */
function fitToSchema(value: unknown, schema: LlmSchema): unknown {
  const { type, items, properties } = schema.anyOf?.[0] ?? schema;
  if (type === 'array') return ((value ?? []) as unknown[]).map((item) => fitToSchema(item, items as LlmSchema));
  if (value === undefined || !properties) return value ?? null;
  const fields = Object.entries(properties).map(([name, own], index) => [
    name,
    fitToSchema(Array.isArray(value) ? value[index] : (value as Fields)[name], own as LlmSchema),
  ]);
  return Object.fromEntries(fields);
}

function findAnswer(stored: StoredAnswers, { prompt, about }: AuditRequest<unknown>): Fields {
  const topic = prompt.replace(/^audit-|\.v\d+$/g, '');
  if (topic === 'extract') {
    const inWindow = (list: 'acts' | 'stances' | 'readings'): Fields[] =>
      stored[list]
        .map((node) => ({ kind: ACTS[node.id?.charAt(0) ?? ''], step: Number(node.id?.match(/\d+/)), ...node }))
        .filter(({ step }) => about.includes(String(step)));
    const ideas = Object.entries(stored.ideas).map(([id, text]) => ({ id, text }));
    return { ideas, acts: inWindow('acts'), stances: inWindow('stances'), readings: inWindow('readings') };
  }
  const groups = stored.groups[topic];
  if (groups) return { groups };
  const answers = stored.answers[topic] ?? {};
  return {
    answers: about.map((id) => {
      const answer = answers[id] ?? answers.others;
      if (!answer) throw new Error(`The sample's audit has no answer on the ${topic} of ${id}.`);
      return { id, ...answer };
    }),
  };
}

function createSampleJudge(): AuditJudge {
  const stored = parse(fs.readFileSync(sampleAuditFile('answers.yaml'), 'utf8')) as StoredAnswers;
  return {
    size: auditCallSize(),
    votes: 1,
    concurrency: 1,
    ask: (request) =>
      Promise.resolve(request.schema.parse(fitToSchema(findAnswer(stored, request), toLlmSchema(request.schema)))),
  };
}

/** Returns the audit's id. One that the library already has stays as it is, with its corrections. */
export async function openSampleAudit(engine: Engine, session: string, progress: Progress): Promise<string> {
  const { library } = engine;
  const key = { session, judge: JUDGE, cheap: true };
  const known = findAudit(library, key);
  if (known !== undefined) return known;

  const { steps, facts } = await loadAuditTarget(engine, session, true, progress);
  const extraction = await runExtraction(steps, LABELS, createSampleJudge(), progress);
  const results = await readLoggedResults({ file: sampleAuditFile('results.csv'), better: 'lower' }, steps, facts.span);
  return inTransaction(library, () => {
    const audit = beginAudit(library, key, steps.length, null, `a-${session.slice(2)}`);
    saveRunLabels(library, audit, LABELS);
    saveLoggedResults(library, audit, results);
    finishAudit(library, audit, steps, { ...facts, usage: NO_USAGE }, extraction);
    return audit;
  });
}
