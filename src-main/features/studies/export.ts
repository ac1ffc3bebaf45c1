// Renders a study in one of the export formats. The JSON and the CSV can be read back as surfaces, without predictions.
import { formatCsv } from '../../lib/tables/format-csv';
import type { RenderedFile } from '../reports/render';
import { toFileStem } from '../reports/report-file';
import { renderStudyPage } from './html-export';
import type { Measurement, RecoveryCurves, StudyFormat, StudyReport } from './shared/study';

const OWN_COLUMNS = ['value', 'predicted', 'basis', 'repeat', 'hash', 'direction'];

/** The hash of a bare value is left out, since it would be read back as proof of a rule. */
const exportedHash = (run?: Measurement): string | undefined => (run?.onlyValue ? undefined : run?.hash);

/** A row for each run, and one for each configuration that has none. `value` never holds a prediction. */
function renderCsv({ study, cells, measurements }: StudyReport): string {
  const rows = cells.flatMap(({ mask, predicted }) => {
    const bits = [...mask].map(Number);
    const runs = measurements.filter((run) => run.mask === mask && run.value !== undefined);
    if (runs.length === 0)
      return [[...bits, null, predicted, predicted === null ? 'missing' : 'predicted', null, null]];
    return runs.map((run) => [...bits, run.value, null, 'measured', run.repeat, exportedHash(run)]);
  });
  return formatCsv([
    [...study.options.map(({ id, name }) => `${id}: ${name}`), ...OWN_COLUMNS],
    ...rows.map((row) => [...row, study.direction]),
  ]);
}

/** A repeat without a value is null, so that the later ones keep their numbers. */
function toSurfaceRows(mask: string, measurements: Measurement[]): unknown[][] {
  const runs = new Map(
    measurements.flatMap((run) => (run.mask === mask && run.value !== undefined ? [[run.repeat, run]] : [])),
  );
  return Array.from({ length: Math.max(0, ...runs.keys()) }, (_, index) => {
    const run = runs.get(index + 1);
    const hash = exportedHash(run);
    return [mask, run?.value ?? null, ...(hash ? [hash] : [])];
  });
}

function renderJson(
  { study, measurements, running, plan, episodes, groups, ...analysis }: StudyReport,
  curves: RecoveryCurves,
): string {
  const { id, name, family, dataSource, direction, utility, range, options } = study;
  const file = {
    ...{ id, name, family, dataSource, d: options.length, direction, utility, range, options },
    equivalences: study.equivalences.filter((_, index) => analysis.rules[index]?.state !== 'contradicted'),
    surface: analysis.cells.flatMap(({ mask }) => toSurfaceRows(mask, measurements)),
    analysis,
    curves,
    episodes: episodes.map(({ setup, ...episode }) => ({ ...episode, setup: setup.name })),
    groups,
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

export async function renderStudy(
  report: StudyReport,
  curves: () => Promise<RecoveryCurves>,
  format: StudyFormat,
): Promise<RenderedFile> {
  const name = `${toFileStem(report.study.name) ?? 'study'}.${format}`;
  switch (format) {
    case 'csv':
      return { name, type: 'text/csv', text: renderCsv(report) };
    case 'json':
      return { name, type: 'application/json', text: renderJson(report, await curves()) };
    case 'html':
      return { name, type: 'text/html', text: renderStudyPage(report, await curves()) };
  }
}
