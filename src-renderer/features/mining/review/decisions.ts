// The reviewer's decisions. They show at once, and are sent one after another, since an approval can take a while.
// They are kept outside React, so leaving the screen loses none.
import { create } from 'zustand';
import { errorMessage } from '../../../../src-main/lib/errors';
import { NO_PROGRESS } from '../../../../src-main/lib/progress';
import { createSerialQueue } from '../../../lib/serial-queue';
import { api, type RouteInput } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import type { SuiteReport } from '../queries';

export type Decision = RouteInput<typeof api.mining.decide>['decision'];

export interface ReviewRow {
  id: string;
  title: string;
  decision: Decision;
  /** The library does not have that decision yet. */
  isSaving: boolean;
}

interface SentDecision {
  suite: string;
  /** The task as it was before. */
  task: ReviewRow;
  decision: Decision;
  savedAt?: number;
}

interface Decisions {
  /** The last one on each task. */
  sent: Record<string, SentDecision | undefined>;
  /** Those that can be undone, oldest first. */
  history: SentDecision[];
  /** What the engine said against the last decision on a task. */
  remarks: Record<string, { tone: 'warn' | 'bad'; text: string } | undefined>;
}

export const useDecisions = create<Decisions>(() => ({ sent: {}, history: [], remarks: {} }));
const enqueue = createSerialQueue();

const REFUSALS = {
  approve: 'It was not approved.',
  reject: 'It was not rejected.',
  undecided: 'The decision was not taken back.',
};

export function setRemark(id: string, remark: Decisions['remarks'][string]): void {
  useDecisions.setState(({ remarks }) => ({ remarks: { ...remarks, [id]: remark } }));
}

function setSent(id: string, entry: SentDecision | undefined): void {
  useDecisions.setState(({ sent }) => ({ sent: { ...sent, [id]: entry } }));
}

async function send(entry: SentDecision): Promise<void> {
  const { decision } = entry;
  const { id } = entry.task;
  const isLast = (): boolean => useDecisions.getState().sent[id] === entry;
  setSent(id, entry);
  setRemark(id, undefined);
  try {
    const { warnings } = await enqueue(NO_PROGRESS.signal, () =>
      saveNow().then(() => api.mining.decide({ id, decision })),
    );
    if (!isLast()) return;
    setSent(id, { ...entry, savedAt: performance.now() });
    if (warnings.length > 0) setRemark(id, { tone: 'warn', text: warnings.join('\n') });
  } catch (error) {
    useDecisions.setState(({ history }) => ({ history: history.filter((other) => other !== entry) }));
    if (!isLast()) return;
    setSent(id, undefined);
    setRemark(id, { tone: 'bad', text: `${REFUSALS[decision]} ${errorMessage(error)}` });
  }
}

export function decide(suite: string, task: ReviewRow, decision: Decision): void {
  const entry = { suite, task, decision };
  useDecisions.setState(({ history }) => ({ history: [...history, entry] }));
  void send(entry);
}

export function undo(entry: SentDecision): void {
  useDecisions.setState(({ history }) => ({ history: history.filter((other) => other !== entry) }));
  void send({ ...entry, decision: entry.task.decision });
}

/** Best first, and the rejected last. A decision stands in for the report until one is fetched after it was saved. */
export function useReviewRows(report: SuiteReport | null | undefined): ReviewRow[] {
  const sent = useDecisions((decisions) => decisions.sent);
  if (!report) return [];
  const toRow = (id: string, title: string, stored: Decision): ReviewRow => {
    const own = sent[id];
    const isNewer = own && (own.savedAt ?? Infinity) > report.askedAt;
    return { id, title, decision: isNewer ? own.decision : stored, isSaving: !!own && own.savedAt === undefined };
  };
  const rows = [
    ...report.tasks.map(({ id, title, status }) => toRow(id, title, status === 'approved' ? 'approve' : 'undecided')),
    ...report.rejected.flatMap(({ task, title }) => (task ? toRow(task, title, 'reject') : [])),
  ];
  return rows.sort((a, b) => Number(a.decision === 'reject') - Number(b.decision === 'reject'));
}

export const countDecided = (rows: ReviewRow[], decision: Decision): number =>
  rows.filter((row) => row.decision === decision).length;

addEventListener('beforeunload', (event) => {
  if (Object.values(useDecisions.getState().sent).some((entry) => entry && entry.savedAt === undefined))
    event.preventDefault();
});
