// The types for what a shell command did, as far as its text and output tell. Paths are absolute, as recorded.
import { LIMITS } from '../../../lib/limits';
import { getOrCompute } from '../../../lib/maps';
import type { SeenContent } from '../../sessions/shared/events';
import type { ReadVersion } from '../evidence/steps';

// An expanded word is a plain string, in which Unicode noncharacters mark the parts that are not literal.
/** A hole: text that is not known, such as an environment variable. The other two are the wildcards `*` and `?`. */
export const HOLE = '\ufdd0';
export const ANY_TEXT = '\ufdd1';
export const ANY_CHARACTER = '\ufdd2';

/** The longest text that is computed for a command: a few lines of shell can double a text until memory runs out. */
export const MAX_TEXT_LENGTH = 16 * 1024 * 1024;

export const hasHole = (word: string): boolean => word.includes(HOLE);
export const isLiteral = (word: string): boolean => !/[\ufdd0-\ufdd2]/.test(word);

/** Whether a part of a command ran. `certain`: the exit status proves that it ran and succeeded. */
export type Likelihood = 'certain' | 'likely' | 'maybe' | 'unlikely';

/** One piece of a command's output. With none of its fields set, it is unknown. */
export interface OutputPiece {
  /** Known from the command (it may have holes), or taken from the logged output. */
  text?: string;
  /** `text` may differ from the bytes that were printed. */
  lossy?: boolean;
  /** It came from the terminal, so running the command again would not give it. */
  typed?: boolean;
  /** Computes it from the files that it reads. */
  derive?: (read: ReadVersion) => Buffer | undefined;
  /** The one file that it shows, from that line on, and at most that many lines. */
  view?: { path: string; first: number; most: number };
  /** Receives this piece's share of the logged output. `trimmed`: white space at its ends may be missing. */
  onOutput?: (text: string, trimmed: boolean) => void;
  /** Receives output that ends with this piece, where the start of the piece cannot be found. */
  onOutputEnd?: (text: string) => void;
  /** Each of its lines matches this, which tells it apart from its neighbours. */
  line?: RegExp;
  /** It names files, in an order that does not matter. */
  dirListing?: DirListing;
  /** It begins with the first lines that this call printed. */
  startOf?: GitCall;
}

/** The names that a command such as `ls` or `find` listed. */
export interface DirListing {
  kind: 'list';
  folder: string;
  /** Relative to `folder`. A folder's name ends with a slash, where the listing tells. */
  names?: string[];
  /** `files`: every file at any depth. `names`: what lies directly in it. `some`: it proves no absence. */
  covers: 'files' | 'names' | 'some';
  hidesDotFiles: boolean;
  /** The listing was cut off after this many lines. */
  most?: number;
}

export interface GitCall {
  kind: 'git';
  verb: string;
  args: string[];
  cwd: string;
  /** What it printed, where that could be told apart. */
  output?: string;
  /** At least the start of what it printed is in the command's output. */
  shown?: boolean;
  /** What it was given on standard input, if that is known. */
  input?: string;
}

/** A run of an opaque program: one whose effects on files cannot be parsed. */
export interface OpaqueRun {
  kind: 'run';
  argv: string[];
  cwd: string;
  /** What it was given on standard input, if that is known. */
  input?: string;
  /** The file that it was given there. */
  inputFile?: string;
}

export type FileOperation =
  /** `ending`: output whose last lines are the whole file. */
  | { kind: 'write'; path: string; pieces: OutputPiece[]; append: boolean; ending?: string }
  | { kind: 'rewrite'; path: string; apply(text: string): string; undo?(text: string): string }
  /** `staged`: git did it, and so also to its index. */
  | { kind: 'remove'; path: string; force: boolean; staged?: boolean }
  /** `into`: `to` is a folder that takes them in. Absent where only the disk could tell. */
  | {
      kind: 'transfer';
      sources: string[];
      to: string;
      into?: boolean;
      move: boolean;
      keepsTimes: boolean;
      staged?: boolean;
    }
  | { kind: 'mkdir'; path: string; parents: boolean }
  | { kind: 'chmod'; path: string; executable: boolean }
  | { kind: 'link'; path: string; target: string }
  | { kind: 'see'; path: string; seen?: SeenContent; ending?: string }
  | DirListing
  | GitCall
  | OpaqueRun;

export type OperationOf<Kind extends FileOperation['kind']> = FileOperation & { kind: Kind };
export type ShellEffect = FileOperation & { likelihood: Likelihood };

export const isSure = ({ likelihood }: ShellEffect): boolean => likelihood === 'certain' || likelihood === 'likely';

/** One call of a program, as its parser gets it. */
export interface ProgramCall {
  name: string;
  args: string[];
  cwd: string;
  input: OutputPiece[] | undefined;
  /** The absolute form of a word that names a file. */
  path(word: string): string;
  /** Returns the operation itself, so that it can be filled in once the output is bound. */
  record<Operation extends FileOperation>(operation: Operation): Operation;
}

/** Records a call's operations and returns its output. If it cannot be parsed: undefined, with nothing recorded. */
export type ProgramParser = (call: ProgramCall) => OutputPiece[] | undefined;

export interface ShellOptions {
  flags: Set<string>;
  values: Map<string, string[]>;
  operands: string[];
}

/**
 * Splits arguments the way GNU tools do. `known` lists the options, with `=` after one that takes a value.
 * Undefined if there is any other, since it may change what the program does.
 */
export function parseShellOptions(args: string[], known: string): ShellOptions | undefined {
  const names = known.split(' ');
  const options: ShellOptions = { flags: new Set(), values: new Map(), operands: [] };
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (arg === '--') return { ...options, operands: [...options.operands, ...args.slice(at + 1)] };
    if (!/^-./.test(arg)) {
      options.operands.push(arg);
      continue;
    }
    const long = /^--([^=]+)(?:=([^]*))?$/.exec(arg);
    const given = long ? [long[1] ?? ''] : [...arg.slice(1)];
    for (const [index, name] of given.entries()) {
      if (names.includes(name)) options.flags.add(name);
      else if (names.includes(`${name}=`)) {
        const value = (long ? long[2] : given.slice(index + 1).join('') || undefined) ?? args[++at] ?? '';
        getOrCompute(options.values, name, () => []).push(value);
        break;
      } else return undefined;
    }
  }
  return options;
}

export const wordSet = (text: string): Set<string> => new Set(text.split(' '));

export const hasFlag = ({ flags }: ShellOptions, ...names: string[]): boolean => names.some((name) => flags.has(name));

/** The whole text of some output, if the command alone tells it. */
export function knownText(pieces: OutputPiece[] | undefined): string | undefined {
  return pieces?.every((piece) => piece.text !== undefined) ? pieces.map((piece) => piece.text).join('') : undefined;
}

export function deriveBytes(pieces: OutputPiece[], read: ReadVersion): Buffer | undefined {
  const parts: Buffer[] = [];
  let length = 0;
  for (const { text, derive } of pieces) {
    const part = text === undefined || !isLiteral(text) ? derive?.(read) : Buffer.from(text);
    if (!part || (length += part.length) > LIMITS.storedFileBytes) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts);
}
