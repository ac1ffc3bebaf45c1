// Measures an LLM judge's accuracy on items whose answers are known.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import { readTextFile } from '../../lib/node/disk';
import { isWorkspacePath } from '../../lib/paths';
import type { Progress } from '../../lib/progress';
import { describeYamlProblem, parseYaml } from '../../lib/yaml';
import { type Folder, toFileEntry, toFolder } from '../../platform/folders/folder';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { gradeItems } from '../grading/grade';
import { Item } from '../grading/shared/rubric';
import type { GradedItem } from '../grading/shared/verdict';
import { missingModelError } from '../models/offer';
import { openPanel, type PanelInput, panelUsage } from '../models/open-model';
import { computeAgreementBreakdown } from './agreement';
import type { AgreementBreakdown } from './shared/agreement';

/** Null removes a file. */
const Files = z.record(z.string().refine(isWorkspacePath, 'must be a path inside the folder'), z.string().nullable());

const KnownItem = Item.pick({ id: true, text: true, source: true, dimension: true }).extend({
  answer: z.enum(['pass', 'fail']),
  /** It fails, but looks as if it passed. */
  tempting: z.boolean().default(false),
  /** Why the answer is right, for whoever checks the label. The judge never sees it. */
  evidence: z.unknown().optional(),
});

const EvalCase = z.strictObject({
  instruction: z.string(),
  workspace: Files.default({}),
  /** Laid over the workspace. */
  delivery: Files,
  message: z.string().optional(),
  log: z.string().optional(),
  items: z.array(KnownItem).min(1),
});

type ScoredItem = Omit<z.infer<typeof KnownItem>, 'evidence'> &
  Pick<GradedItem, 'verdict' | 'evidence'> & { file: string };

interface Share {
  count: number;
  of: number;
}

export interface JudgeScore {
  /** An ungraded item is not right. */
  right: Share;
  ungraded: Share;
  /** Of the items that should fail. */
  falsePasses: Share;
  temptingPassed: Share;
  /** Of the items that should pass. */
  falseFails: Share;
  /** The judge is first and the known answer second. */
  agreement: AgreementBreakdown;
  items: ScoredItem[];
  usage?: LlmUsage;
}

function readCase(file: string): z.infer<typeof EvalCase> {
  const { value, problems } = parseYaml(readTextFile(file, 'The case'), EvalCase);
  if (value) return value;
  throw badInput(`${file} is not a valid case:\n${problems.map(describeYamlProblem).join('\n')}`);
}

const toCaseFolder = (files: z.infer<typeof Files>): Folder =>
  toFolder(
    Object.entries(files).flatMap(([name, text]) => (text === null ? [] : [[name, toFileEntry(text)] as const])),
  );

export async function scoreJudge(
  engine: Engine,
  input: PanelInput & { files: string[] },
  progress: Progress,
): Promise<JudgeScore> {
  const { files } = input;
  const panel = openPanel(engine, input);
  if (!panel) throw missingModelError(engine, 'judge');
  const items: ScoredItem[] = [];
  for (const [index, { instruction, workspace, delivery, items: known, ...record }] of files.map(readCase).entries()) {
    const file = files[index] ?? '';
    const graded = await gradeItems(
      known.map(({ id, text, source, dimension }) => ({ id, text, source, dimension, check: { kind: 'judge' } })),
      { files: toCaseFolder({ ...workspace, ...delivery }), ...record },
      {
        instruction,
        workspace: toCaseFolder(workspace),
        checks: toFolder(),
        sandbox: { hidden: [] },
        panel,
        progress: { ...progress, report: (detail, part = 0) => progress.report(detail, (index + part) / files.length) },
      },
    );
    graded.forEach(({ verdict, evidence }, at) => known[at] && items.push({ ...known[at], file, verdict, evidence }));
  }

  const share = (among: ScoredItem[], matches: (item: ScoredItem) => boolean): Share => ({
    count: among.filter(matches).length,
    of: among.length,
  });
  const passed = ({ verdict }: ScoredItem): boolean => verdict === 'pass';
  const good = items.filter(({ answer }) => answer === 'pass');
  const bad = items.filter(({ answer }) => answer === 'fail');
  const tempting = bad.filter((item) => item.tempting);
  const decided = items.filter(({ verdict }) => verdict !== 'ungraded');
  return {
    right: share(items, ({ verdict, answer }) => verdict === answer),
    ungraded: share(items, ({ verdict }) => verdict === 'ungraded'),
    falsePasses: share(bad, passed),
    temptingPassed: share(tempting, passed),
    falseFails: share(good, ({ verdict }) => verdict === 'fail'),
    agreement: computeAgreementBreakdown(
      decided.map((item) => ({ ...item, first: passed(item), second: item.answer === 'pass' })),
    ),
    items,
    usage: panelUsage(panel),
  };
}
