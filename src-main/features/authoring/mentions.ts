// The files, folders and addresses that a text names.
import { baseName, foldersAbove } from '../../lib/paths';
import type { Folder } from '../../platform/folders/folder';
import { hasCue } from './language/cues';
import { splitSentences } from './language/sentences';

const EXTENSIONS =
  'py|ipynb|[mc]?[jt]sx?|jsonl?|ya?ml|toml|ini|cfg|md|rst|txt|tex|bib|[ct]sv|parquet|xlsx?|docx?|pdf|png|jpe?g|svg|gif|' +
  'html?|css|sh|go|rs|java|kt|rb|php|[ch]pp|cc|cu|jl|sql|log|npy|npz|pkl|ckpt|h5|xml|zip|gz';
const NAME = '[\\w.+\\p{sc=Latin}\\p{sc=Cyrillic}-]+';
const PATH = new RegExp(`(?<![\\w./:~$\\\\*{}<>-])(?:\\./)?((?:${NAME}/)*${NAME}/?)(?![\\w/*({<-])`, 'gu');
const FILE = new RegExp(`.\\.(?:${EXTENSIONS})$`);
/** Products, not files. */
const BRAND = /^(?:node|next|nuxt|vue|react|three|d3|chart|express|p5)\.js$|^llama\.cpp$/i;

export const WEB_ADDRESS = /\bhttps?:\/\/[^\s"'`<>)\]\\]+(?<![.,;:])/g;
const ROOTED = String.raw`(?:~|\.\.|[A-Za-z]:|/[\w.-]+)[\\/]`;
/** Between quotation marks, as a dropped file arrives, it may hold spaces. */
export const OUTSIDE_PATH = new RegExp(
  String.raw`(?<=['"])${ROOTED}[^'"\n;|&*]*\.\w+(?=['"])|(?<=^|[\s"'\x60=(@])${ROOTED}[^\s"'\x60;|&<>()*,]*[^\s"'\x60;|&<>()*,.:]`,
  'g',
);

export interface Mention {
  /** As written, without a closing slash. */
  name: string;
  /** The workspace's files or folders that it may refer to. Empty if there are none. */
  paths: string[];
  /** Whether its sentence asks for it to be created. */
  toMake: boolean;
  sentence: string;
}

/** Returns a lookup by whole path or by suffix, since people write `train.py` for `src/train.py`. */
export function createPathFinder({ entries, emptyFolders, leftOut }: Folder): (name: string) => string[] {
  const byName = new Map<string, Set<string>>();
  for (const file of [...entries.keys(), ...emptyFolders, ...leftOut]) {
    for (const path of [file, ...foldersAbove(file).slice(0, -1)]) {
      const name = baseName(path).toLowerCase();
      byName.set(name, (byName.get(name) ?? new Set<string>()).add(path));
    }
  }
  return (name) => {
    const wanted = name.toLowerCase();
    const named = [...(byName.get(baseName(wanted)) ?? [])];
    return named.includes(name) ? [name] : named.filter((path) => `/${path.toLowerCase()}`.endsWith(`/${wanted}`));
  };
}

/** The files and folders that the text names, each once. `find` comes from `createPathFinder`. */
export function findMentions(text: string, find: (name: string) => string[]): Mention[] {
  const mentions = new Map<string, Mention>();
  for (const { text: sentence } of splitSentences(text)) {
    for (const [, written = ''] of sentence.replace(WEB_ADDRESS, '').replace(OUTSIDE_PATH, '').matchAll(PATH)) {
      const trimmed = written.replace(/\.+$/, '');
      const name = trimmed.replace(/\/$/, '');
      const looksLikePath = trimmed.endsWith('/') || (FILE.test(name) && !BRAND.test(name));
      const paths = looksLikePath || /[./]/.test(name) ? find(name) : [];
      if ((!looksLikePath && paths.length === 0) || mentions.has(name)) continue;
      const before = sentence.slice(0, sentence.indexOf(written));
      // Where the verb comes last, as in Japanese, it stands after the name.
      const verbLast = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}]/u.test(sentence);
      const clause = verbLast ? sentence : (before.split(/\b(?:from|of|using|with|by|per)\b/).at(-1) ?? '');
      const toMake = hasCue('creating', clause);
      mentions.set(name, { name, paths, toMake, sentence });
    }
  }
  return [...mentions.values()];
}
