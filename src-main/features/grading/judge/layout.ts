// Splits the LLM judge's input into parts, so that every call fits the model's context window.
import { sha256Hex } from '../../../platform/folders/folder';
import type { Model } from '../../../platform/llm/model';
import { estimateTokens, splitText } from '../../../platform/llm/tokens';

export const JUDGE_PROMPTS = { step: 'judge.v2', part: 'judge-part.v1', item: 'judge-item.v1' } as const;

/** What the judge is always shown. It is the same for every item of one delivery. */
export interface JudgeMaterial {
  instruction: string;
  changes: string;
  message: string;
}

export interface JudgeLayout {
  /** Each opens one LLM call. The judge takes notes on all but the last, and gives its verdict with the last. */
  parts: string[];
  /** Token budgets for the judge's notes, for all tool results together, and for one tool result. */
  noteTokens: number;
  resultTokens: number;
  pageTokens: number;
}

const MAX_NOTE_TOKENS = 3000;
const MAX_PAGE_TOKENS = 8000;

/** Fences untrusted text against prompt injection. The end marker has the text's hash, so the text cannot forge it. */
export function fenceText(title: string, text: string): string {
  const mark = sha256Hex([text]).slice(0, 12);
  return `<<${title} ${mark}>>\n${text}\n<<end ${mark}>>`;
}

export function layOutMaterial(model: Model, { instruction, changes, message }: JudgeMaterial): JudgeLayout {
  const room = model.maxInputTokens(JUDGE_PROMPTS.step);
  const share = (fraction: number): number => Math.floor(room * fraction);
  // An instruction too long to repeat in every call is read in parts with the rest.
  const repeats = estimateTokens(instruction) <= share(0.25);
  const opening = repeats ? [fenceText('instruction', instruction)] : [];
  const partTokens = share(0.55) - (repeats ? estimateTokens(instruction) : 0);

  const texts = { ...(repeats ? {} : { instruction }), diff: changes, 'closing message': message };
  const parts: { blocks: string[]; tokens: number }[] = [];
  for (const [title, text] of Object.entries(texts)) {
    const pieces = text === '' ? [''] : splitText(text, partTokens);
    for (const [index, piece] of pieces.entries()) {
      // A piece that starts inside a file's diff would otherwise not name that file.
      const earlier = title === 'diff' ? pieces.slice(0, index).join('') : '';
      const file = earlier.match(/^## .*/gm)?.at(-1);
      const lead = file && !piece.startsWith('## ') ? `${file}, continued\n` : '';
      const heading = pieces.length > 1 ? `${title}, part ${index + 1} of ${pieces.length}` : title;
      const shown = fenceText(heading, lead + piece);
      const last = parts.at(-1);
      const tokens = estimateTokens(piece);
      if (last && last.tokens + tokens <= partTokens) {
        last.blocks.push(shown);
        last.tokens += tokens;
      } else parts.push({ blocks: [shown], tokens });
    }
  }
  return {
    parts: parts.map(({ blocks }) => [...opening, ...blocks].join('\n\n')),
    noteTokens: Math.min(MAX_NOTE_TOKENS, share(0.08)),
    resultTokens: share(0.24),
    pageTokens: Math.min(MAX_PAGE_TOKENS, share(0.11)),
  };
}
