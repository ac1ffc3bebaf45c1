// Reads verdicts from a table, one to a row.
import path from 'node:path';
import { readTable } from '../grading/table';
import { CutpointError, messageOf } from '../model/errors';
import type { ReportTask } from '../model/report';
import type { RolloutKey } from '../model/suite';
import { count, listSome } from '../model/words';
import { unguarded } from './cells';
import { groupBy, recordOf, type Run, type RunItem, type RunSet } from './runs';
import {
  backgroundOf,
  controlOf,
  dimensionOf,
  folded,
  roundOf,
  sourceOf,
  speller,
  stageOf,
  verdictOf,
} from './table-words';

export const REQUIRED_COLUMNS = ['setup', 'task', 'round', 'item', 'source', 'dimension', 'verdict'] as const;
const COLUMNS = [...REQUIRED_COLUMNS, 'background', 'stages', 'control', 'title', 'text', 'leaked'] as const;
type ColumnName = (typeof COLUMNS)[number];
type RunKey = RolloutKey & Pick<Run, 'leaked'>;

interface Row {
  cells: string[];
  line: number;
}

interface TaskRows {
  task: ReportTask;
  itemOf: (text: string) => string;
}

interface RunRows {
  run: Run;
  seen: Map<string, { item: RunItem; line: number }>;
}

function rowsOf(text: string, file: string): Row[] {
  try {
    const { columns, rows } = readTable(text.replace(/\r\n?/g, '\n'), ',');
    // What `readTable` takes for the header may be a title of several cells.
    return [{ cells: columns, line: 0 }, ...rows];
  } catch (error) {
    throw new CutpointError('bad-input', `${file} cannot be read as a table: ${messageOf(error)}.`);
  }
}

/** The header is the first row that names every column. */
function splitAtHeader(rows: Row[], file: string): { header: string[]; body: Row[] } {
  let nearest: readonly string[] = REQUIRED_COLUMNS;
  for (const [index, { cells }] of rows.entries()) {
    const header = cells.map(folded);
    const missing = REQUIRED_COLUMNS.filter((name) => !header.includes(name));
    if (missing.length < nearest.length) nearest = missing;
    if (missing.length > 0) continue;
    const twice = COLUMNS.find((name) => header.indexOf(name) !== header.lastIndexOf(name));
    if (twice) throw new CutpointError('bad-input', `${file} has two columns named ${twice}.`);
    return { header, body: rows.slice(index + 1) };
  }
  const lacks = nearest.length < REQUIRED_COLUMNS.length ? `no column named ${nearest.join(' or ')}` : 'no header';
  throw new CutpointError('bad-input', `${file} has ${lacks}. A verdict table needs ${REQUIRED_COLUMNS.join(', ')}.`);
}

/** A run that lacks a row may pass for that reason alone. */
function describeGaps(runs: Run[]): string[] {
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

class TableReader {
  private readonly at: Record<ColumnName, number>;
  private readonly tasks = new Map<string, TaskRows>();
  private readonly runs = new Map<string, RunRows>();
  private readonly controls = new Set<string>();
  /** The rows that were not read just as they stand. */
  private readonly odd = { respelt: new Set<number>(), notes: new Set<number>(), repeats: new Set<number>() };
  private line = 0;
  private last?: RunRows;
  private readonly onRespelt = (): void => void this.odd.respelt.add(this.line);
  private readonly setupOf = speller('setup', this.onRespelt);
  private readonly taskOf = speller('task', this.onRespelt);

  constructor(header: string[]) {
    this.at = recordOf(COLUMNS, (name) => header.indexOf(name));
  }

  add({ cells, line }: Row): void {
    const { at } = this;
    const cell = (place: number): string => (place < 0 ? '' : (cells[place] ?? ''));
    this.line = line;
    // Tables that were joined end to end repeat their header.
    if (/^verdict$/i.test(cell(at.verdict)) && /^round$/i.test(cell(at.round))) return;
    // A note, a total or a row of units. One that has an item's source or a task's round has lost its verdict.
    const isAside =
      cell(at.verdict) === '' && cell(at.source) === '' && (cell(at.task) === '' || cell(at.round) === '');
    if (isAside || cell(0).startsWith('# ')) return void this.odd.notes.add(line);

    const verdict = verdictOf(cell(at.verdict));
    const setup = this.setupOf(cell(at.setup));
    if (controlOf(cell(at.control)) === 'yes') this.controls.add(setup);
    const { task, itemOf } = this.taskNamed(this.taskOf(cell(at.task)), cell(at.title), cell(at.stages));
    const withheld = backgroundOf(cell(at.background)) === 'withheld';
    const leaked = /^(yes|true|1)$/i.test(cell(at.leaked).trim());
    this.addItem(
      { setup, task: task.id, round: roundOf(cell(at.round)), withheld, leaked },
      {
        id: itemOf(cell(at.item)),
        text: unguarded(cell(at.text)) || undefined,
        source: sourceOf(cell(at.source)),
        dimension: dimensionOf(cell(at.dimension)),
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
      ...about(this.odd.respelt, 'Names that differ only in case are read as one'),
      ...about(this.odd.notes, 'Left out as notes, since they hold no verdict'),
      ...about(this.odd.repeats, 'Counted once, since they repeat an earlier row'),
    ];
    return {
      title,
      tasks: [...this.tasks.values()].map(({ task }) => task),
      controls: [...this.controls],
      runs,
      warnings,
    };
  }

  private taskNamed(id: string, title: string, stages: string): TaskRows {
    let known = this.tasks.get(id);
    if (!known) {
      known = { task: { id, title: unguarded(title) || id, stages: [] }, itemOf: speller('item', this.onRespelt) };
      this.tasks.set(id, known);
    }
    const named = stages.match(/[^\s,;|]+/g)?.map(stageOf);
    if (named) known.task.stages = [...new Set([...known.task.stages, ...named])];
    return known;
  }

  private runOf(key: RunKey): RunRows {
    const { setup, task, round, withheld } = key;
    // A run's rows mostly stand together.
    const { last } = this;
    if (
      last?.run.setup === setup &&
      last.run.task === task &&
      last.run.round === round &&
      last.run.withheld === withheld
    )
      return last;
    const name = `${setup}\0${task}\0${round}\0${withheld}`;
    let rows = this.runs.get(name);
    if (!rows) this.runs.set(name, (rows = { run: { ...key, state: 'done', items: [] }, seen: new Map() }));
    return (this.last = rows);
  }

  private addItem(key: RunKey, item: RunItem): void {
    const { setup, task, round } = key;
    const rows = this.runOf(key);
    const earlier = rows.seen.get(item.id);
    if (!earlier) {
      rows.seen.set(item.id, { item, line: this.line });
      return void rows.run.items.push(item);
    }
    const field = (['verdict', 'source', 'dimension'] as const).find((each) => earlier.item[each] !== item[each]);
    if (!field) return void this.odd.repeats.add(this.line);
    throw new CutpointError(
      'bad-input',
      `the ${field} of item ${item.id} (${setup}, ${task}, round ${round}) is ${item[field]}, ` +
        `but row ${earlier.line} has ${earlier.item[field]}. Remove one of the two.`,
    );
  }
}

export function readVerdictTable(text: string, file: string): RunSet {
  if (text.startsWith('PK\u0003\u0004') || text.includes('\0')) {
    throw new CutpointError('bad-input', `${file} is not a text file. Save a workbook as CSV first.`);
  }
  const { header, body } = splitAtHeader(rowsOf(text, file), file);
  const reader = new TableReader(header);
  for (const row of body) {
    try {
      reader.add(row);
    } catch (error) {
      if (!(error instanceof CutpointError)) throw error;
      throw new CutpointError('bad-input', `${file}, row ${row.line}: ${error.message}`);
    }
  }
  const set = reader.finish(path.basename(file));
  if (set.runs.length === 0) throw new CutpointError('bad-input', `${file} has a header, but no verdicts.`);
  return set;
}
