// Questions to the person at the terminal. They go to standard error, so that --json prints one value all the same.
import readline from 'node:readline';
import { printable, printStderr } from './terminal';

/** False unless the answer starts with a y. Input that ends without an answer is a no. */
export async function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  process.stderr.write(`${printable(question)} [y/N] `);
  const lines = readline.createInterface({ input: process.stdin, signal });
  for await (const answer of lines) {
    lines.close();
    return /^\s*y/i.test(answer);
  }
  printStderr('');
  return false;
}

/** Reads single keys: as they are pressed on a terminal, and one character at a time from a pipe. */
export class KeyReader {
  private readonly input = process.stdin.setEncoding('utf8').iterator() as AsyncIterator<string, undefined>;
  private pending = '';

  /** Undefined once the input ends, or on Ctrl-C or Ctrl-D. */
  async readKey(allowed: string): Promise<string | undefined> {
    if (process.stdin.isTTY) process.stdin.setRawMode(true);
    try {
      for (;;) {
        this.pending ||= (await this.input.next()).value ?? '\u0004';
        const key = this.pending.charAt(0);
        this.pending = this.pending.slice(1);
        if (key === '\u0003' || key === '\u0004') return undefined;
        if (allowed.includes(key)) return key;
      }
    } finally {
      if (process.stdin.isTTY) process.stdin.setRawMode(false);
    }
  }

  close(): void {
    process.stdin.destroy();
  }
}
