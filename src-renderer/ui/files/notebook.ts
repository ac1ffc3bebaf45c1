import { z } from 'zod';

type CellOutput = { form: 'text' | 'error'; text: string } | { form: 'image'; url: string };
interface NotebookCell {
  kind: string;
  source: string;
  outputs: CellOutput[];
}

const Text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);
const RawOutput = z.object({
  text: Text.optional(),
  traceback: z.array(z.string()).optional(),
  data: z.object({ 'image/png': Text, 'image/jpeg': Text, 'text/plain': Text }).partial().optional(),
});
const Notebook = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: Text, outputs: z.array(RawOutput).default([]) })),
});

// eslint-disable-next-line no-control-regex -- Terminal colours start with the escape character.
const stripColours = (text: string): string => text.replace(/\u001b\[[\d;]*m/g, '');

/** HTML and script outputs are never used: a notebook is as untrusted as the log that wrote it. */
function toCellOutput({ text, traceback, data }: z.infer<typeof RawOutput>): CellOutput {
  if (traceback) return { form: 'error', text: stripColours(traceback.join('\n')) };
  const type = (['image/png', 'image/jpeg'] as const).find((name) => data?.[name]);
  if (type) return { form: 'image', url: `data:${type};base64,${data?.[type]?.replace(/\s/g, '')}` };
  return { form: 'text', text: stripColours(text ?? data?.['text/plain'] ?? '[This output has no text form.]') };
}

/** Undefined if the text is no notebook of format 4. */
export function parseNotebook(text: string): NotebookCell[] | undefined {
  try {
    return Notebook.parse(JSON.parse(text)).cells.map(({ cell_type: kind, source, outputs }) => ({
      kind,
      source,
      outputs: outputs.map(toCellOutput),
    }));
  } catch {
    return undefined;
  }
}
