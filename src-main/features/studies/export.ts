// Renders a study in one of the export formats. The JSON and the CSV can be read back as surfaces, without predictions.
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { formatCsv } from '../../lib/tables/format-csv';
import type { Library } from '../../platform/library/library';
import type { RenderedFile } from '../reports/render';
import { toFileStem, writeReportFile } from '../reports/report-file';
import { recordMeasurementFile, recordMeasurementText } from './episodes/hidden-files';
import { renderStudyPage } from './html-export';
import { loadCurves, loadStudyReport } from './report';
import type { StudyMethod } from './shared/configurations';
import {
  type Measurement,
  type RecoveryCurves,
  STUDY_FORMATS,
  type StudyFormat,
  type StudyReport,
} from './shared/study';
import { getStudy } from './store';

type StudyFile = RenderedFile & { warnings: string[] };
type ExportInput = { study: string; method?: StudyMethod; format: StudyFormat };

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

/** The report without its live state (`running`, `plan`), and without equivalence rules that the runs contradict. */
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

async function renderStudy(
  library: Library,
  { study, method, format }: ExportInput,
  progress: Partial<Progress>,
): Promise<StudyFile> {
  const report = await loadStudyReport(library, study, [], method);
  const { warnings } = report;
  const name = `${toFileStem(report.study.name) ?? 'study'}.${format}`;
  if (format === 'csv') return { name, type: 'text/csv', text: renderCsv(report), warnings };
  const curves = await loadCurves(library, report.study, progress);
  if (format === 'json') return { name, type: 'application/json', text: renderJson(report, curves), warnings };
  return { name, type: 'text/html', text: renderStudyPage(report, curves), warnings };
}

/** The text is recorded, so that a downloaded copy can be recognised and hidden from an episode's agent. */
export async function downloadStudy(
  library: Library,
  input: ExportInput,
  progress: Partial<Progress>,
): Promise<StudyFile> {
  const file = await renderStudy(library, input, progress);
  recordMeasurementText(library, file.text);
  return file;
}

/** The file is recorded, so that it is hidden from an episode's agent. */
export async function saveStudyFile(
  library: Library,
  {
    out,
    overwrite,
    ...input
  }: Omit<ExportInput, 'format'> & { format?: StudyFormat; out: string; overwrite?: boolean },
  progress: Partial<Progress>,
): Promise<{ file: string; format: StudyFormat; warnings: string[] }> {
  const format = input.format ?? STUDY_FORMATS.find((extension) => out.toLowerCase().endsWith(`.${extension}`));
  if (!format) throw badInput(`The name ${out} does not tell the format. End it in .html, .json or .csv.`);
  const { source } = getStudy(library, input.study);
  const { text, warnings } = await renderStudy(library, { ...input, format }, progress);
  const file = writeReportFile(out, text, { overwrite, source: source.kind === 'surface' ? source.file : undefined });
  recordMeasurementFile(library, file);
  return { file, format, warnings };
}
