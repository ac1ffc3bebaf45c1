// Parses Jupyter notebooks, whose text is stored as lists of JSON strings.
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';

export const NotebookText = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);
const CellOutput = z.object({
  text: NotebookText.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).default([]),
  data: z.record(z.string(), z.unknown()).default({}),
});
const Notebook = z.object({
  cells: z.array(
    z.object({
      cell_type: z.string(),
      source: NotebookText,
      execution_count: z.number().nullish(),
      outputs: z.array(CellOutput).default([]),
    }),
  ),
});

export type CellOutput = z.infer<typeof CellOutput>;

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

/** Undefined if it is not valid. */
export function parseNotebookCells(json: string): z.infer<typeof Notebook>['cells'] | undefined {
  try {
    return Notebook.parse(JSON.parse(json)).cells;
  } catch {
    return undefined;
  }
}

function outputTexts({ text, ename, evalue, traceback, data }: CellOutput): string[] {
  if (ename !== undefined) return [`${ename}: ${evalue}`, ...traceback.map(stripVTControlCharacters)];
  const texts = Object.entries(data).filter(([type]) => type.startsWith('text/') || type === 'application/json');
  return [text ?? [], texts.map(([, value]) => NotebookText.safeParse(value).data ?? JSON.stringify(value))].flat();
}

/** Each cell's source and the text of its outputs, ending with a line feed. Pictures are left out. */
export function parseCellTexts(json: string): string[] | undefined {
  return parseNotebookCells(json)?.map(({ source, outputs }) =>
    [source, ...outputs.flatMap(outputTexts)].map((text) => (text.endsWith('\n') ? text : `${text}\n`)).join(''),
  );
}
