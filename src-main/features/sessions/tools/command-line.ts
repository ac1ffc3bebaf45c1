import { string, strings } from '../files/json';

/** The command line in `["/bin/bash", "-lc", "…"]`, or the words quoted for a shell. */
export function toCommandLine(command: unknown): string | undefined {
  const words = strings(command);
  if (words.length === 0) return string(command);
  if (words.length === 3 && /(^|[\\/])(ba|z|da)?sh(\.exe)?$/.test(words[0] ?? '') && /^-l?c$/.test(words[1] ?? ''))
    return words[2];
  return words.map((word) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
