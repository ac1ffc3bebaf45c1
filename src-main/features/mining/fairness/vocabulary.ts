// The name rule: what a test and the recorded code share, and nothing that the agent is given has, cannot be known.
import { escapeRegExp } from '../../../lib/words';
import type { ChangedFile } from '../source/changed-file';
import { listAddedLines, type TestPart } from '../source/test-cases';

/** Something on one line of a test that only the recorded agent's code could tell. */
export interface Unknown {
  /** A `name`, such as a key or a flag, can be stated. The others are the recorded agent's own choice. */
  kind: 'name' | 'wording' | 'number';
  text: string;
  line: number;
}

export interface Knowledge {
  /** The instruction, and the files that the work changed, as they were. */
  near: string;
  /** Whether any file of the workspace has this text. */
  isInWorkspace: (text: string) => boolean;
}

const PLACEHOLDER = /%[-+#\d.]*[a-zA-Z]|\$\{[^}]*\}?|\{[\w.!:[\]()'"]*\}|\\[nt]|\n/;
const NAME = /^[-.$/]{0,2}[a-z_][\w./:-]*$/i;
const PHRASE = /^[\p{L}\d]+(?:[ ,:-]+[\p{L}\d]+)+$/u;
/** The last string of such a line explains the assertion's failure. */
const HAS_MESSAGE = /^\s*assert[ (].*, f?(["'`]) *\1\)?;?\s*$/;
const COMPOUND = /[a-z][A-Z]|\w[_./-]\w|^--/;
const NUMBER = /(?<![\w.])(?:\d[\d_]{2,}|\d+\.\d+)(?![\w.])/g;
/** The strings on such a line name a test or explain its failure. */
const NO_EXPECTATION =
  /\bt\.(?:Fatal|Error|Log|Skip|Run)|^\s*(?:name:|"""|'''|(?:it|test|describe)\b|import\b|\} from )/;
const SEARCHES_TEXT = /[cC]ontains?\(|toMatch\(|toThrow|includes\(|\bmatch[=(]|["'] (?:not )?in\b|HasPrefix|startsWith/;
const MANUAL = /(?:^|\/)(?:README|CHANGELOG|CLAUDE|AGENTS|docs?\/)/i;

/** What the recorded work wrote outside its tests. */
export class RecordedVocabulary {
  private readonly texts: string;
  private readonly phrases: string[];
  private readonly words: Set<string>;
  private readonly numbers: Set<string>;

  constructor(files: ChangedFile[]) {
    const code = files.filter(({ language }) => language !== 'other');
    const addedCode = code.flatMap((file) => [...file.added].map((at) => file.code[at])).join('\n');
    const strings = code.flatMap(({ literals, added, code: lines }) =>
      literals.flatMap(({ text, line }) => {
        const isAdded = text.split('\n').some((_, offset) => added.has(line + offset));
        return isAdded && !/^\s*(?:"""|'''|import\b|\} from )/.test(lines[line] ?? '') ? text : [];
      }),
    );
    // A test may read a template or a prompt, too.
    const data = files.flatMap(({ path, language, lines, added }) =>
      language !== 'other' || MANUAL.test(path) ? [] : [...added].map((at) => lines[at]),
    );
    this.texts = [...strings, ...data].join('\n');
    const fragments = new Set(strings.flatMap((text) => text.split(PLACEHOLDER).map((piece) => piece.trim())));
    this.phrases = [...fragments].filter((piece) =>
      /\p{L}{2} \p{L}{2}|[^\p{ASCII}]|^[[(]?\p{L}{4,} ?[:=\]]/u.test(piece),
    );
    this.words = new Set(addedCode.match(/[\w$]+/g));
    this.numbers = new Set(addedCode.match(NUMBER));
  }

  findUnknowns(part: TestPart, { near, isInWorkspace }: Knowledge): Unknown[] {
    const { file } = part;
    const lines = listAddedLines(part);
    const isNear = (text: string): boolean => new RegExp(`(?<![\\w-])${escapeRegExp(text)}(?![\\w-])`, 'i').test(near);
    const isKnown = (text: string): boolean => isNear(text) || isInWorkspace(text);
    const isTold = (text: string): boolean => near.toLowerCase().includes(text.toLowerCase());
    const inputs = file.literals.filter(({ line }) => !SEARCHES_TEXT.test(file.code[line] ?? ''));
    const isGiven = (text: string): boolean =>
      !this.texts.includes(text) && inputs.some((input) => input.text.includes(text));
    const inStrings = file.literals.flatMap(({ text: written, line }, at): Unknown[] => {
      const code = file.code[line] ?? '';
      if (!lines.includes(line) || NO_EXPECTATION.test(code)) return [];
      if (HAS_MESSAGE.test(code) && file.literals[at + 1]?.line !== line) return [];
      const text = written.trim();
      if (NAME.test(text)) {
        const isRecorded = text.length > 2 && new RegExp(`(?<!\\w)${escapeRegExp(text)}(?!\\w)`).test(this.texts);
        // That another program of the project has a flag does not tell that this one gets it.
        const isConventional = COMPOUND.test(text) && !text.startsWith('--');
        if (!isRecorded || (isConventional ? isKnown(text) : isNear(text))) return [];
        return [{ kind: SEARCHES_TEXT.test(code) && !COMPOUND.test(text) ? 'wording' : 'name', text, line }];
      }
      // Which words a message has is free, even if another message in the project has them.
      if (SEARCHES_TEXT.test(code) && PHRASE.test(text) && !isTold(text) && !isGiven(text))
        return [{ kind: 'wording', text, line }];
      const whole = /\p{L}{3}|[^\p{ASCII}]/u.test(text) && this.texts.includes(text) ? [text] : [];
      const shared = [...whole, ...this.phrases.filter((phrase) => text.includes(phrase))];
      const unknown = shared.find((phrase) => !isTold(phrase) && !isInWorkspace(phrase));
      return unknown === undefined ? [] : [{ kind: 'wording', text: unknown, line }];
    });
    const inCode = lines.flatMap((line): Unknown[] => {
      const code = file.code[line] ?? '';
      const numbers = (code.match(NUMBER) ?? []).filter((text) => this.numbers.has(text) && !isNear(text));
      // In a compiled language each name is declared, and so is part of the interface.
      const isDynamic = file.language === 'python' || file.language === 'javascript';
      const properties = isDynamic ? (code.match(/(?<=\.)[\w$]+|[\w$]+(?=:|=[^=])/g) ?? []) : [];
      const names = properties.filter((text) => COMPOUND.test(text) && this.words.has(text) && !isKnown(text));
      return [
        ...numbers.map((text) => ({ kind: 'number' as const, text, line })),
        ...names.map((text) => ({ kind: 'name' as const, text, line })),
      ];
    });
    return [...inStrings, ...inCode];
  }
}
