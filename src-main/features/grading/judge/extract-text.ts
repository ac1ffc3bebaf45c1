// Extracts the text of a file for an LLM to read, from PDFs and notebooks too.
import { errorMessage } from '../../../lib/errors';
import { decodeText, isBinary, withLineFeeds } from '../../../lib/node/text';
import { formatBytes } from '../../../lib/words';
import { type Content, isLarge } from '../../../platform/folders/folder';
import { type CellOutput, isNotebook, NotebookText, parseNotebookCells } from '../notebook';

/** `unreadable` continues a sentence that opens with the file's name. */
export type ExtractedText = { text: string } | { unreadable: string };

function formatOutput({ text, ename, evalue, data }: CellOutput): string {
  if (ename !== undefined) return `[error]\n${ename}: ${evalue}`;
  const others = Object.keys(data).filter((type) => type !== 'text/plain');
  const plain = text ?? NotebookText.safeParse(data['text/plain']).data ?? '';
  return `[output${others.length > 0 ? `, with ${others.join(' and ')} not shown` : ''}]\n${plain}`;
}

/** An invalid notebook is returned as it is. */
function formatNotebook(json: string): string {
  const blocks = parseNotebookCells(json)?.flatMap(({ cell_type: type, source, execution_count: run, outputs }) => {
    const status = run ? `, run ${run}` : ', not run';
    return [`[${type} cell${type === 'code' ? status : ''}]\n${source}`, ...outputs.map(formatOutput)];
  });
  return blocks?.map((block) => `${block.trimEnd()}\n`).join('') ?? json;
}

async function readPdfText(bytes: Buffer): Promise<ExtractedText> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  // Its warnings would go to standard output.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text: pages } = await extractText(pdf);
    if (pages.every((page) => page.trim() === '')) return { unreadable: 'is a PDF that holds only pictures' };
    return { text: pages.map((page, index) => `[page ${index + 1}]\n${page}\n`).join('') };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function extractFileText(path: string, content: Content): Promise<ExtractedText> {
  if (isLarge(content)) return { unreadable: `is too large to read (${formatBytes(content.size)})` };
  try {
    const bytes = content.read();
    if (bytes.toString('latin1', 0, 5) === '%PDF-') return await readPdfText(bytes);
    if (isBinary(bytes)) return { unreadable: `is an image or another binary file (${formatBytes(content.size)})` };
    const text = decodeText(bytes);
    return { text: withLineFeeds(isNotebook(path) ? formatNotebook(text) : text) };
  } catch (error) {
    return { unreadable: `cannot be read (${errorMessage(error)})` };
  }
}
