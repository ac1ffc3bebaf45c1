import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect } from 'vitest';
import { parseRunTable } from '../../src-main/features/audits/comparison/run-table';
import { parseResultsFile } from '../../src-main/features/audits/results/logged';
import { parseSurfaceTable } from '../../src-main/features/studies/sources/surface-table';
import { VERDICTS } from '../../src-main/features/grading/shared/verdict';
import { escapeFormula, unescapeFormula } from '../../src-main/lib/tables/formula-escape';
import { renderVerdictsCsv } from '../../src-main/features/reports/csv';
import { parseVerdictTable } from '../../src-main/features/reports/verdict-table';
import { damaged, oneOf, resultOrRefusal, textWith } from './support.js';

const SYNTAX = ['"', '""', '","', ', "', '# ', 'sep=;', "'=", ';=', '\n=', '1,5', '%', 'NA'];

/** Cells lose the blank space at their ends, and have one kind of line ending. */
const cell = textWith(SYNTAX).map((text) => text.replace(/[\0\r]/g, '').trim());
const name = cell.map((text) => `${text.replace(/\p{Cc}/gu, '').replace(/^[#\s]+/, '')}x`);
const number = fc.oneof(
  fc.integer({ min: -99999, max: 99999 }).map((whole) => whole / 100),
  fc.double({ min: -1e-7, max: 1e-7, noNaN: true }).map((small) => Number(small.toPrecision(3)) || 0),
);
const rowsOf = (...cells) => fc.array(fc.tuple(...cells), { minLength: 1, maxLength: 6 });

const dialect = fc.record({ delimiter: oneOf([',', ';', '\t']), newline: oneOf(['\n', '\r\n']), quotes: fc.boolean() });
function saved(rows, options) {
  const local = (value) =>
    options.delimiter === ';' && typeof value === 'number' ? `${value}`.replace('.', ',') : value;
  return Papa.unparse(
    rows.map((row) => row.map(local)),
    options,
  );
}

/** Each has its header, a row for given cells, and a reader that gives those cells back. */
const TABLES = {
  verdicts: {
    header: ['setup', 'task', 'round', 'item', 'source', 'dimension', 'verdict', 'text'],
    cells: [oneOf(VERDICTS), name],
    row: ([verdict, text], at) => ['a', 't', 1, `i${at}`, 'norm', 'constraint', verdict, escapeFormula(text)],
    read(text) {
      const { runs, warnings } = parseVerdictTable(text, 'f.csv');
      return { rows: runs.flatMap(({ items }) => items.map((item) => [item.verdict, item.text])), warnings };
    },
  },
  results: {
    header: ['step', 'value', 'setting'],
    cells: [number, name],
    row: (cells, at) => [at, ...cells],
    read(text) {
      const { rows, warnings } = parseResultsFile(text, 'f.csv', 100);
      return { rows: rows.map(({ value, setting }) => [value, setting]), warnings };
    },
  },
  runs: {
    header: ['run', 'model', 'task', 'habit', 'note'],
    cells: [number],
    row: ([value], at, note) => [`r${at}`, 'm', 't', value, note],
    read(text) {
      const { runs, warnings } = parseRunTable(text, 'f.csv', ['habit']);
      return { rows: runs.map(({ values }) => values), warnings };
    },
  },
  measurements: {
    header: ['A', 'B', 'value', 'note'],
    cells: [oneOf(['00', '01', '10', '11']), number],
    row: ([mask, value], at, note) => [...mask, value, note],
    read(text) {
      const { rows, warnings } = parseSurfaceTable(text, {});
      return { rows: rows.map(({ mask, value }) => [mask, value]), warnings };
    },
  },
};

export function fuzzTables(holds) {
  describe.each(Object.entries(TABLES))('a table of %s', (_, { header, cells, row, read }) => {
    const rows = rowsOf(...cells);
    const tableOf = (given, note) => [header, ...given.map((one, at) => row(one, at, note))];
    const texts = fc.tuple(rows, cell, dialect).map(([given, note, options]) => saved(tableOf(given, note), options));

    holds('gives back its cells, however it was saved', 60, [rows, name, dialect], (given, note, options) => {
      expect(read(saved(tableOf(given, note), options))).toEqual({ rows: given, warnings: [] });
    });

    holds('is read or refused, when damaged', 100, [damaged(texts, SYNTAX)], (text) => {
      const values = resultOrRefusal(() => read(text))?.rows.flat() ?? [];
      expect(values.filter((value) => typeof value === 'number' && !Number.isFinite(value))).toEqual([]);
    });

    // As people type them.
    const loose = fc.array(oneOf(['a', '"a', '"a" b', '5" disk', '"a, b"', '# a']), { minLength: 6 });
    holds('loses no row to a stray quote without saying so', 60, [rows, loose], (given, notes) => {
      const lines = given.map((one, at) => [...row(one, at, '').slice(0, -1), notes[at]].join());
      const table = resultOrRefusal(() => read([header, ...lines].join('\n')));
      if (table?.warnings.length === 0) expect(table.rows.length).toBe(given.length);
    });
  });

  describe('a CSV file that Cutpoint writes', () => {
    holds('gives back the names and texts of its verdicts', 60, [name, name, name, name], (setup, task, id, text) => {
      const item = { id, text, source: 'norm', dimension: 'constraint', verdict: 'pass' };
      const runs = [{ setup, task, round: 1, withheld: false, state: 'done', items: [item] }];
      const set = { runs, tasks: [{ id: task, title: text, stages: [] }], controls: [setup] };
      expect(parseVerdictTable(renderVerdictsCsv(set).slice(1), 'f.csv')).toMatchObject({ ...set, warnings: [] });
    });

    holds('has no cell that a spreadsheet would run, whatever its separator', 100, [textWith(SYNTAX)], (text) => {
      expect(unescapeFormula(escapeFormula(text))).toBe(text);
      const csv = renderVerdictsCsv({ runs: [{ setup: text, task: 't', items: [{ text }] }], tasks: [], controls: [] });
      for (const delimiter of [',', ';', '\t']) {
        const cells = Papa.parse(csv, { delimiter }).data.flat();
        expect(cells.filter((one) => /^\s*[=+\-@]/.test(one))).toEqual([]);
      }
    });
  });
}
