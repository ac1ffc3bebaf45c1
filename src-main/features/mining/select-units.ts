// Which work units a run is about, in the order of their rank, and which of them are still to be tried.
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import { sha256Hex } from '../../platform/folders/folder';
import type { Engine } from '../../rpc/engine';
import { Name } from '../agents/shared/setup';
import { DrafterInput } from '../authoring/draft-task';
import type { RankedCut } from '../authoring/rank-cuts';
import { rankStoredSessions } from '../authoring/suggest-cuts';
import { readProjectDefaults } from '../environments/project-defaults';
import type { ProjectDefaults } from '../environments/shared/recipe';
import type { StoredSession } from '../sessions/store/store';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { findProjectFolder, findSessions } from './find-sessions';
import { DEFAULT_BUDGET } from './shared/mining';
import { NEEDS_AUTHOR, type RejectionKind, REJECTIONS, UnitRejected } from './shared/rejections';
import { listUnitRows, unitKey, type UnitRow } from './store';

/** Raised whenever a unit that was rejected could now give a task. */
const MINING_VERSION = 1;

export const MiningInput = SandboxInput.omit({ noSandbox: true }).extend({
  /** Projects, logs, folders of logs, or library ids. By default the whole library. */
  paths: z.array(z.string().min(1)).default([]),
  /** The project folder of those logs. Without `paths`, only the library's sessions on it are mined. */
  project: z.string().min(1).optional(),
  /** Stop when the suite has this many tasks. */
  count: z.int().positive().optional(),
  suite: Name.optional(),
  /** Try the rejected units again, as after repairing a cut or the machine: all, or those of one kind. */
  retry: z.union([z.boolean(), z.enum(Object.keys(REJECTIONS) as RejectionKind[])]).optional(),
  ...DrafterInput.shape,
  /** Setups, by name: one writes checks for work that has no fair tests, and one solves each task blind. */
  author: z.string().min(1).optional(),
  solver: z.string().min(1).optional(),
  /** The most runs of those, and the cost in US dollars after which none is started. */
  budget: z.int().positive().default(DEFAULT_BUDGET),
  maxCost: z.number().positive().optional(),
});
export type MiningInput = z.infer<typeof MiningInput>;

export interface SelectedUnit extends RankedCut {
  project: string;
  defaults?: ProjectDefaults;
  /** Changes with anything that could change what becomes of it. */
  stamp: string;
  /** What became of it, if that still holds. */
  known?: UnitRow;
  /** Set if the log alone rules it out. */
  ruledOut?: UnitRejected;
}

export interface Selection {
  sessions: StoredSession[];
  units: SelectedUnit[];
  warnings: string[];
}

function ruleOut({ reasons, duplicate, files }: RankedCut): UnitRejected | undefined {
  const context = reasons.find(({ kind }) => kind === 'context');
  if (context) return new UnitRejected('context', context.text);
  if (duplicate) return new UnitRejected('duplicate', duplicate);
  if (files.length === 0) return new UnitRejected('no-change');
  return reasons.some(({ kind }) => kind === 'tests') ? undefined : new UnitRejected('no-tests');
}

export const isRetrying = ({ retry }: Pick<MiningInput, 'retry'>, { rejection }: UnitRow): boolean =>
  retry === true || retry === rejection;

export async function rankUnits(
  engine: Engine,
  sessions: StoredSession[],
  input: Pick<MiningInput, 'retry' | 'allow' | 'variables' | 'gpus'>,
  progress: Progress,
): Promise<Omit<Selection, 'sessions'>> {
  const { library } = engine;
  const { ranked, warnings } = await rankStoredSessions(engine, sessions, progress);
  const rows = listUnitRows(library);
  const projects = new Map(sessions.map((session) => [session.id, findProjectFolder(engine, session)]));
  const saved = new Map(
    [...new Set(projects.values())].map((folder) => [folder, readProjectDefaults(library, folder)]),
  );
  const access = [input.allow ?? [], input.variables ?? [], input.gpus ?? false];
  const units = ranked.map((cut): SelectedUnit => {
    const project = projects.get(cut.session) ?? '';
    const defaults = saved.get(project);
    const stamp = sha256Hex([JSON.stringify([MINING_VERSION, cut.last, cut.sketch, defaults, access])]).slice(0, 16);
    const row = rows.get(unitKey(cut));
    // A task belongs to its author from the moment that it is made, so it is never made again.
    const holds = row && (row.task !== null || (row.stamp.startsWith(stamp) && !isRetrying(input, row)));
    return { ...cut, project, defaults, stamp, known: holds ? row : undefined, ruledOut: ruleOut(cut) };
  });
  return { units, warnings };
}

export async function selectUnits(engine: Engine, input: MiningInput, progress: Progress): Promise<Selection> {
  const { sessions, warnings } = await findSessions(engine, input, progress);
  const ranking = await rankUnits(engine, sessions, input, progress);
  return { sessions, units: ranking.units, warnings: [...warnings, ...ranking.warnings] };
}

export const isUntried = ({ known, ruledOut }: SelectedUnit): boolean => !known && !ruledOut;

/** A stamp that says that this author had a try as well. */
export const stampWithAuthor = ({ stamp }: SelectedUnit, author: string): string => `${stamp} ${author}`;

/** Whether the unit lacks only checks, and the author has not tried it yet. */
export function awaitsAuthor(unit: SelectedUnit, author: string): boolean {
  const { known, ruledOut } = unit;
  const kind = known ? known.rejection : ruledOut?.kind;
  return NEEDS_AUTHOR.some((needs) => needs === kind) && known?.stamp !== stampWithAuthor(unit, author);
}
