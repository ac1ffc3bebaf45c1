// Masks known secret values. An agent has API keys, and may print them or write them to files that Cutpoint keeps.
import { escapeRegExp } from '../../lib/words';
import { findSecrets } from './secrets';

export const KEY_MASK = '[masked key]';

const MIN_KEY_LENGTH = 8;
const SECRET_NAME = /key|token|secret|passw|credential|auth|cookie|^(access|refresh)$/i;
const ORDINARY_WORD = /tokeni[sz]|author(?!i[sz])|key(word|board)|monkey/gi;

/** Not every value is a secret, and masking a folder's name would damage the delivery. */
const isNamedSecret = (name: string, value: string): boolean =>
  value.length >= MIN_KEY_LENGTH &&
  SECRET_NAME.test(name.replace(ORDINARY_WORD, '')) &&
  !/(^|_)(type|mode|file|path|dir)$/i.test(name);

/** The secrets in the values of these environment variables. */
export async function findSecretsInEnv(names: string[]): Promise<string[]> {
  const secrets: string[] = [];
  for (const name of names) {
    const value = process.env[name]?.trim() ?? '';
    if (isNamedSecret(name, value)) secrets.push(value);
    else for (const { start, end } of await findSecrets(value)) secrets.push(value.slice(start, end));
  }
  return secrets.filter(({ length }) => length >= MIN_KEY_LENGTH);
}

/** The secrets in an agent's stored login. If that is not JSON, every long word counts as one. */
export function findSecretsInLogin(json: string): string[] {
  const secrets: string[] = [];
  try {
    JSON.parse(json, (name, value: unknown) => {
      if (typeof value === 'string' && isNamedSecret(name, value)) secrets.push(value);
      return value;
    });
  } catch {
    return json.split(/[\s"']+/).filter(({ length }) => length >= 20);
  }
  return secrets;
}

export class KeyMasker {
  /** Longest first, each also in its JSON-escaped form. */
  readonly values: string[];

  constructor(secrets: string[]) {
    const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
    this.values = [...new Set(forms)].sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    if (this.values.length === 0) return text;
    return text.replace(new RegExp(this.values.map(escapeRegExp).join('|'), 'g'), KEY_MASK);
  }

  /** Also masks parts of keys, since a quote may have been cut off inside one. */
  maskQuote(quote: string): string {
    const text = this.mask(quote);
    let masked = '';
    let reached = -1;
    for (let at = 0; at < text.length; at++) {
      const piece = text.slice(at, at + MIN_KEY_LENGTH);
      if (piece.length === MIN_KEY_LENGTH && this.values.some((value) => value.includes(piece))) {
        if (at > reached) masked += KEY_MASK;
        reached = at + MIN_KEY_LENGTH;
      } else if (at >= reached) masked += text.charAt(at);
    }
    return masked;
  }

  hasKey(bytes: Buffer): boolean {
    return this.values.some((value) => bytes.includes(value));
  }

  maskBytes(bytes: Buffer): Buffer {
    const asBytes = new KeyMasker(this.values.map((value) => Buffer.from(value).toString('latin1')));
    return Buffer.from(asBytes.mask(bytes.toString('latin1')), 'latin1');
  }

  /** Masks text that comes in chunks. An end that may be the start of a key is held back until the `last` chunk. */
  stream(): (piece: string, last?: boolean) => string {
    let pending = '';
    return (piece, last = false) => {
      const text = this.mask(pending + piece);
      let start = last ? text.length : Math.max(0, text.length - (this.values[0]?.length ?? 0));
      while (start < text.length && !this.values.some((value) => value.startsWith(text.slice(start)))) start++;
      pending = text.slice(start);
      return text.slice(0, start);
    };
  }
}
