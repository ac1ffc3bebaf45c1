// Parses a CSV of verdicts from elsewhere, one to a row, into the runs that a report is built from.
import path from 'node:path';
import { groupBy, recordFromKeys } from '../../lib/collections';
import { badInput, CutpointError } from '../../lib/errors';
import { createCanonicalizer, isMissingCell, normalizeName } from '../../lib/tables/cells';
import { unescapeFormula } from '../../lib/tables/formula-escape';
import { findColumn, parseSheet, rowError, type Sheet, type SheetRow } from '../../lib/tables/sheet';
import { count, listSome } from '../../lib/words';
import { toArm, toArmFlags } from '../rollouts/shared/arms';
import type { RolloutKey } from '../rollouts/shared/suite';
import type { ReportRun, RunItem, RunSet } from './runs';
import type { ReportTask } from './shared/report';
import {
  parseBackgroundCell,
  parseControlCell,
  parseDimensionCell,
  parseRoundCell,
  parseSourceCell,
  parseStageCell,
  parseVerdictCell,
} from './verdict-cells';

export const VERDICT_COLUMNS = ['setup', 'task', 'round', 'item', 'source', 'dimension', 'verdict'] as const;
const COLUMNS = [...VERDICT_COLUMNS, 'background', 'stages', 'control', 'title', 'text', 'leaked'] as const;
type ColumnName = (typeof COLUMNS)[number];
type RunKey = RolloutKey & Pick<ReportRun, 'leaked'>;

interface TaskRows {
  task: ReportTask;
  itemName: (text: string) => string;
}

interface RunRows {
  run: ReportRun;
  seen: Map<string, { item: RunItem; line: number }>;
}

const missingColumns = (names: string[]): string[] => VERDICT_COLUMNS.filter((name) => !names.includes(name));

/** If no row names every column, the error says what the closest one lacks. */
function requireHeader({ file, columns, rows }: Sheet): void {
  if (missingColumns(columns.map(normalizeName)).length === 0) return;
  const [nearest = []] = [columns, ...rows.map(({ cells }) => cells)]
    .map((cells) => missingColumns(cells.map(normalizeName)))
    .sort((a, b) => a.length - b.length);
  const lacks = nearest.length < VERDICT_COLUMNS.length ? `no column named ${nearest.join(' or ')}` : 'no header';
  throw badInput(`${file} has ${lacks}. A verdict table needs ${VERDICT_COLUMNS.join(', ')}.`);
}

/** Warns of runs that lack an item which other runs have, since such a run may pass for that reason alone. */
function describeGaps(runs: ReportRun[]): string[] {
  const gaps = [...groupBy(runs, ({ task }) => task).values()].flatMap((own) => {
    const all = new Set(own.flatMap(({ items }) => items.map(({ id }) => id)));
    return own.filter(({ items }) => items.length < all.size);
  });
  if (gaps.length === 0) return [];
  const names = gaps.map(({ setup, task, round }) => `${setup} on ${task} in round ${round}`);
  return [
    `Other runs of the same task have items that are missing from ${count(gaps.length, 'run')}: ` +
      `${listSome(names, 3)}. A missing item is not counted; give it as ungraded if it may have failed.`,
  ];
}

class RunCollector {
  private readonly at: Record<ColumnName, number>;
  private readonly tasks = new Map<string, TaskRows>();
  private readonly runs = new Map<string, RunRows>();
  private readonly controls = new Set<string>();
  /** The lines that get a warning, by its kind. */
  private readonly flagged = { respelt: new Set<number>(), notes: new Set<number>(), repeats: new Set<number>() };
  private line = 0;
  private last?: RunRows;
  private readonly onRespelt = (): void => void this.flagged.respelt.add(this.line);
  private readonly setupName = createCanonicalizer('setup', this.onRespelt);
  private readonly taskName = createCanonicalizer('task', this.onRespelt);

  constructor(sheet: Sheet) {
    this.at = recordFromKeys(COLUMNS, (name) => findColumn(sheet, name));
  }

  add({ cells, line }: SheetRow): void {
    const { at } = this;
    const cell = (place: number): string => (place < 0 ? '' : (cells[place] ?? ''));
    this.line = line;
    // A note or a total is skipped. A row with a source, or a task and a round, has lost its verdict: that is an error.
    const lacks = (place: number): boolean => isMissingCell(cell(place));
    const isNote = lacks(at.verdict) && lacks(at.source) && (lacks(at.task) || lacks(at.round));
    if (isNote || cell(0).startsWith('# ')) return void this.flagged.notes.add(line);

    const verdict = parseVerdictCell(cell(at.verdict));
    const setup = this.setupName(cell(at.setup));
    if (!lacks(at.control) && parseControlCell(cell(at.control)) === 'yes') this.controls.add(setup);
    const { task, itemName } = this.getOrAddTask(this.taskName(cell(at.task)), cell(at.title), cell(at.stages));
    const background = parseBackgroundCell(cell(at.background));
    const arm = toArmFlags(background === 'given' ? 'shown' : background);
    const leaked = /^(yes|true|1)$/i.test(cell(at.leaked).trim());
    this.addItem(
      { setup, task: task.id, round: parseRoundCell(cell(at.round)), ...arm, leaked },
      {
        id: itemName(cell(at.item)),
        text: unescapeFormula(cell(at.text)) || undefined,
        source: parseSourceCell(cell(at.source)),
        dimension: parseDimensionCell(cell(at.dimension)),
        verdict,
      },
    );
  }

  finish(title: string): RunSet {
    const runs = [...this.runs.values()].map(({ run }) => run);
    const about = (lines: Set<number>, what: string): string[] =>
      lines.size > 0 ? [`${what}: rows ${listSome([...lines].map(String))}.`] : [];
    const warnings = [
      ...describeGaps(runs),
      ...about(this.flagged.respelt, 'Names that differ only in case are read as one'),
      ...about(this.flagged.notes, 'Left out as notes, since they hold no verdict'),
      ...about(this.flagged.repeats, 'Counted once, since they repeat an earlier row'),
    ];
    return {
      title,
      tasks: [...this.tasks.values()].map(({ task }) => task),
      controls: [...this.controls],
      runs,
      warnings,
    };
  }

  private getOrAddTask(id: string, title: string, stages: string): TaskRows {
    let known = this.tasks.get(id);
    if (!known) {
      known = {
        task: { id, title: unescapeFormula(title) || id, stages: [] },
        itemName: createCanonicalizer('item', this.onRespelt),
      };
      this.tasks.set(id, known);
    }
    const named = isMissingCell(stages) ? undefined : stages.match(/[^\s,;|]+/g)?.map(parseStageCell);
    if (named) known.task.stages = [...new Set([...known.task.stages, ...named])];
    return known;
  }

  private getOrAddRun(key: RunKey): RunRows {
    const { setup, task, round } = key;
    const arm = toArm(key);
    // A run's rows are usually adjacent, so this saves most lookups.
    const { last } = this;
    const isSameTask = last?.run.setup === setup && last.run.task === task;
    if (isSameTask && last.run.round === round && toArm(last.run) === arm) return last;
    const name = `${setup}\0${task}\0${round}\0${arm}`;
    let rows = this.runs.get(name);
    if (!rows) this.runs.set(name, (rows = { run: { ...key, state: 'done', items: [] }, seen: new Map() }));
    return (this.last = rows);
  }

  private addItem(key: RunKey, item: RunItem): void {
    const { setup, task, round } = key;
    const rows = this.getOrAddRun(key);
    const earlier = rows.seen.get(item.id);
    if (!earlier) {
      rows.seen.set(item.id, { item, line: this.line });
      return void rows.run.items.push(item);
    }
    const field = (['verdict', 'source', 'dimension'] as const).find((each) => earlier.item[each] !== item[each]);
    if (!field) return void this.flagged.repeats.add(this.line);
    throw badInput(
      `the ${field} of item ${item.id} (${setup}, ${task}, round ${round}) is ${item[field]}, ` +
        `but row ${earlier.line} has ${earlier.item[field]}. Remove one of the two.`,
    );
  }
}

export function parseVerdictTable(text: string, file: string): RunSet {
  const sheet = parseSheet(text, file, (names) => missingColumns(names).length === 0);
  requireHeader(sheet);
  const collector = new RunCollector(sheet);
  for (const row of sheet.rows) {
    try {
      collector.add(row);
    } catch (error) {
      throw error instanceof CutpointError ? rowError(sheet, row, error.message) : error;
    }
  }
  const set = collector.finish(path.basename(file));
  if (set.runs.length === 0) throw badInput(`${file} has a header, but no verdicts.`);
  return set;
}
