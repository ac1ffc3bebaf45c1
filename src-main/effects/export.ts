// A study as a file. The JSON and the CSV read back as surfaces, and only their measurements do.
import type { Curves, StudyFormat, StudyReport } from '../model/study';
import { csvOf } from '../reports/csv';
import type { Rendered } from '../reports/render';
import { studyPage } from './page';

const OWN_COLUMNS = ['value', 'predicted', 'basis', 'repeat', 'hash'];

/** A row for each run, and one for each configuration that has none. `value` never holds a prediction. */
function studyCsv({ study, cells, measurements }: StudyReport): string {
  const rows = cells.flatMap(({ mask, predicted }) => {
    const bits = [...mask].map(Number);
    const runs = measurements.filter((run) => run.mask === mask && run.value !== undefined);
    if (runs.length === 0)
      return [[...bits, null, predicted, predicted === null ? 'missing' : 'predicted', null, null]];
    return runs.map(({ value, repeat, hash }) => [...bits, value, null, 'measured', repeat, hash]);
  });
  return csvOf([[...study.options.map(({ id, name }) => `${id}: ${name}`), ...OWN_COLUMNS], ...rows]);
}

function studyJson(
  { study, measurements, running, plan, episodes, groups, ...analysis }: StudyReport,
  curves: Curves,
): string {
  const { id, name, family, dataSource, direction, utility, range, options } = study;
  const file = {
    ...{ id, name, family, dataSource, d: options.length, direction, utility, range, options },
    equivalences: study.equivalences.filter((_, index) => analysis.rules[index]?.state !== 'contradicted'),
    surface: measurements
      .toSorted((a, b) => a.mask.localeCompare(b.mask) || a.repeat - b.repeat)
      .flatMap(({ mask, value, hash }) => (value === undefined ? [] : [[mask, value, ...(hash ? [hash] : [])]])),
    analysis,
    curves,
    episodes: episodes.map(({ setup, ...episode }) => ({ ...episode, setup: setup.name })),
    groups,
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

export async function renderStudy(
  report: StudyReport,
  curves: () => Promise<Curves>,
  format: StudyFormat,
): Promise<Rendered> {
  const name = `${report.study.name.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'study'}.${format}`;
  switch (format) {
    case 'csv':
      return { name, type: 'text/csv', text: studyCsv(report) };
    case 'json':
      return { name, type: 'application/json', text: studyJson(report, await curves()) };
    case 'html':
      return { name, type: 'text/html', text: studyPage(report, await curves()) };
  }
}
