// Finds keys, tokens and passwords in text, and masks them.
import { collectStrings, mapStrings } from '../../lib/json-strings';

export interface Secret {
  /** What it is, as in "GitHub token". Safe to show. */
  kind: string;
  /** `text.slice(start, end)` is the secret. */
  start: number;
  end: number;
  line: number;
}

export type SecretSpan = Omit<Secret, 'line'>;

const SECRETLINT_KINDS: Record<string, string> = {
  aws: 'AWS key',
  npm: 'npm token',
  slack: 'Slack token',
  basicauth: 'password in a URL',
  openai: 'OpenAI key',
  anthropic: 'Anthropic key',
  linear: 'Linear key',
  privatekey: 'private key',
  sendgrid: 'SendGrid key',
  shopify: 'Shopify token',
  github: 'GitHub token',
  '1password': '1Password token',
  'database-connection-string': 'database password',
};

/** Kinds that are recognised only by the words around the value. The others have a format of their own. */
export const CONTEXTUAL_KINDS = [
  'password or key',
  'access token',
  'password in a URL',
  'database password',
  'credential',
];

const SECRET_NAME = String.raw`(?:password|passwd|passphrase|pass(?<=[a-z\d]_pass)|pwd(?<=[a-z\d]_pwd)|secret|token|(?:api|access|secret|private|account|auth|license|master|signing|encryption|subscription)[_-]?key(?:_base)?|_auth|client-key-data)`;
const NAMED = String.raw`${SECRET_NAME}\\?["']?\]?[ \t]{0,8}`;
const ASSIGNED = String.raw`${NAMED}(?::[ \t]?str[ \t]?=|:=|=>|[:=])[ \t]{0,8}`;
const PEM_LINE = String.raw`(?:\s|\\[rn]|^[+-]){1,40}(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/]*=+|(?:Proc-Type|DEK-Info): [\w,-]+)`;
const PEM_END = String.raw`(?:(?:\s|\\[rn]|^[+-]|[A-Za-z0-9+/=]){0,60}?-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?`;

export const isPlaceholder = (value: string): boolean =>
  /^[$%<{[(*]|\$\{|\{\{|\.\.\.|…|(.)\1{5}|example|your[_-]|changeme|placeholder|dummy|redacted/i.test(value) ||
  /^(pass(word)?|passwd|secret|token|none|null|true|false|required|optional|string)$/i.test(value);

/** Research code is full of `eos_token = "endoftext"` and `token = tokens[0]`, so a name alone proves little. */
export function looksRandom(value: string): boolean {
  const isName = /^[a-z]+\d{0,4}(?:[_./-][a-z]*\d{0,4})*$/i.test(value);
  return (value.length >= 12 && /\d/.test(value) && /[a-z]/i.test(value) && !isName) || mixesCases(value);
}

/** More evenly than any name does. */
function mixesCases(value: string): boolean {
  const share = (letters: RegExp): number => (value.match(letters)?.length ?? 0) / value.length;
  return (
    /^[A-Za-z\d]{16,}$/.test(value) &&
    share(/[A-Z]/g) >= 0.25 &&
    share(/[a-z]/g) >= 0.2 &&
    (/[A-Z]{2}/.test(value) || share(/[A-Z]/g) >= 0.4)
  );
}

interface Rule {
  kind: string;
  /** The secret is the group that matched, or else the whole match. */
  pattern: RegExp;
  holds?: (value: string, match: string, before: string) => boolean;
}

/**
 * In logs a line break is often written `\n`, and that `n` must not hide the token after it. A pattern that starts with
 * a positive lookbehind is many times slower, since V8 then tries it at every position.
 */
const tokenPattern = (body: string): RegExp => new RegExp(String.raw`(?<![A-Za-z0-9](?<!\\[nrt]))(?:${body})`, 'dg');

/** `password = password1` and `PASSWORD = "password_field"` name a thing. `must_pass: always` is no password. */
const isPassword = (value: string, match: string, before: string): boolean =>
  (/^pass(?:w|phrase)/i.test(match) || (/^p/i.test(match) && LOGIN_PREFIX.test(before))) &&
  !/^[\w.]*(?:passw(?:or)?d|pwd)(?:\d?|[_A-Z]\D*)$|^(?:self|this|args|config|settings|req|form)\./i.test(value);
const LOGIN_PREFIX = /(?:db|sql|pg|postgres|database|redis|mongo|smtp|mail|ftp|admin|root|user|auth|proxy|mq)_$/i;

/** What secretlint misses. */
const RULES: Rule[] = [
  { kind: 'AWS key', pattern: tokenPattern(String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}\b`) },
  { kind: 'Google key', pattern: tokenPattern(String.raw`AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{28}`) },
  { kind: 'Hugging Face token', pattern: tokenPattern('hf_[A-Za-z0-9]{30,}') },
  { kind: 'GitHub token', pattern: tokenPattern(String.raw`gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,}`) },
  { kind: 'GitLab token', pattern: tokenPattern(String.raw`glpat-[\w-]{20,}`) },
  { kind: 'PyPI token', pattern: tokenPattern(String.raw`pypi-AgE[\w-]{50,}`) },
  { kind: 'Anthropic key', pattern: tokenPattern(String.raw`sk-ant-[a-z]+\d*-[\w-]{20,}`) },
  {
    kind: 'API key',
    pattern: tokenPattern(String.raw`(?:sk-|[sr]k_live_|gsk_|xai-|r8_|nvapi-|pplx-|wandb_v1_)[\w-]{24,}`),
    holds: looksRandom,
  },
  { kind: 'JSON web token', pattern: tokenPattern(String.raw`eyJ[\w-]{8,4000}\.eyJ[\w-]{8,}\.[\w-]{8,}`) },
  {
    // Also one that was cut off, as `head` leaves it, or that stands in a diff.
    kind: 'private key',
    pattern: new RegExp(`-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:${PEM_LINE}){1,400}${PEM_END}`, 'dgm'),
  },
  { kind: 'password in a URL', pattern: /:\/\/[^\s:/@"']{0,100}:(?<value>[^\s/@"']{4,200})@[\w[]/dg },
  { kind: 'Slack token', pattern: /hooks\.slack\.com\/services\/(?<value>T\w+\/B\w+\/\w{20,})/dg },
  {
    kind: 'password or key',
    pattern: /\b(?:machine|default)\s(?:\s*\S+\s+)?\s*login\s+\S+\s+password\s+(?<value>[^\s\\"]{4,})/dg,
  },
  {
    kind: 'password or key',
    pattern:
      /"username\\?": ?\\?"[^"]{1,100}",(?:\s|\\n)*\\?"key\\?": ?\\?"(?<value>\w{16,})|"auth\\?": ?\\?"(?<login>[\w+/]{16,}=*)/dg,
    holds: looksRandom,
  },
  {
    // An environment variable. `PUBLIC_KEY` and `CACHE_KEY` are not secret, and `cache_key` seldom is.
    kind: 'password or key',
    pattern:
      /(?<!PUBLIC|PUBLISHABLE|CACHE|SITE|GPG|IDEMPOTENCY|STORAGE)_(?:KEY|PAT|SALT|CREDENTIALS?|SECRET_\w{1,20}|(?:KEY|TOKEN)_?\d{1,2})\\?["']?\]?[ \t]?[:=][ \t]?\\?["']?(?<value>[\w+/=~-]{16,500})(?![\w(.])/dg,
    holds: (value) => value.split(/[_/-]/).some(looksRandom) || /^[\da-f-]{32,}$/.test(value),
  },
  { kind: 'access token', pattern: /\b(?:Bearer|Basic) (?<value>[\w.~+/=-]{16,})/dg, holds: looksRandom },
  {
    kind: 'access token',
    pattern: /(?:--(?:api[_-]?key|token|password)|wandb login) (?<value>[\w.~+/=-]{12,})/dg,
    holds: looksRandom,
  },
];

/** Several times as fast to search for as each of `ASSIGNMENT_RULES`, which cannot match without it. */
const HAS_ASSIGNMENT = new RegExp(`[:=](?<=${NAMED}.)`, 'i');

const ASSIGNMENT_RULES: Rule[] = [
  {
    kind: 'password or key',
    pattern: new RegExp(String.raw`${ASSIGNED}\\?["'](?<value>[^\s"'\\]{6,500})\\?["']`, 'dgi'),
    holds: (value, match, before) => isPassword(value, match, before) || looksRandom(value),
  },
  {
    kind: 'password or key',
    pattern: new RegExp(String.raw`${ASSIGNED}(?<value>[^\s"'\x60\\,;()[\]{}<>]{6,500})(?![^\s"'\x60\\,;)}])`, 'dgi'),
    holds: (value, match, before) =>
      looksRandom(value) || (isPassword(value, match, before) && (/^[A-Z]+=/.test(match) || /[\d!@#]/.test(value))),
  },
];

function findByRules(text: string): SecretSpan[] {
  const rules = HAS_ASSIGNMENT.test(text) ? [...RULES, ...ASSIGNMENT_RULES] : RULES;
  return rules.flatMap(({ kind, pattern, holds }) =>
    // `matchAll` copies its pattern, which for a small file costs more than the search.
    (text.search(pattern) < 0 ? [] : [...text.matchAll(pattern)]).flatMap((match) => {
      const [start, end] = match.indices?.slice(1).find(Boolean) ?? [match.index, match.index + match[0].length];
      const value = text.slice(start, end);
      const before = text.slice(Math.max(0, match.index - 20), match.index);
      const real = kind === 'private key' || (!isPlaceholder(value) && (holds?.(value, match[0], before) ?? true));
      return real ? [{ kind, start, end }] : [];
    }),
  );
}

/** Kept, since even importing a loaded module again is slow beside the search of a small file. */
let secretlint: Promise<typeof import('@secretlint/secretlint-rule-preset-recommend')> | undefined;

/**
 * Calls the rules itself. secretlint's runner obeys a `secretlint-disable` comment in the text, and keeps timing marks
 * that make each call slower than the last.
 */
async function findBySecretlint(text: string): Promise<SecretSpan[]> {
  const { rules } = await (secretlint ??= import('@secretlint/secretlint-rule-preset-recommend'));
  const spans: SecretSpan[] = [];
  for (const rule of rules) {
    const kind = SECRETLINT_KINDS[rule.meta.id.replace('@secretlint/secretlint-rule-', '')];
    if (!kind) continue;
    const context = {
      createTranslator: () => (_: string, data?: { KEY?: string }) => data?.KEY,
      report({ message: key, range: [start, end] }: { message?: string; range: [number, number] }): void {
        // The AWS rule's range starts at the variable's name, and so would leave the key's end in sight.
        const shift = key === undefined ? 0 : Math.max(0, text.indexOf(key, start) - start);
        spans.push({ kind, start: start + shift, end: end + shift });
      },
    };
    const source = { content: text, filePath: 'text', ext: '' };
    await rule.create(context as never, {}).file?.(source as never);
  }
  return spans.filter(({ start, end }) => !text.slice(start, end).includes(MASK_OPENING));
}

function findKnownValues(text: string, known: string[]): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const value of known.filter(({ length }) => length >= 8)) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
      spans.push({ kind: 'API key', start: at, end: at + value.length });
    }
  }
  return spans;
}

const countLineBreaks = (text: string): number => text.split('\n').length - 1;

/** In order, and none overlaps another. `known` are values that are secret whatever they look like. */
export async function findSecrets(text: string, known: string[] = []): Promise<Secret[]> {
  const spans = [...(await findBySecretlint(text)), ...findByRules(text), ...findKnownValues(text, known)];
  const secrets: Secret[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else secrets.push({ ...span, line: (last?.line ?? 1) + countLineBreaks(text.slice(last?.start ?? 0, span.start)) });
  }
  return secrets;
}

const MASK_OPENING = '[masked ';

/** The spans are in order. Every line keeps its number. */
export function maskSpans(text: string, spans: SecretSpan[]): string {
  let masked = '';
  let reached = 0;
  for (const { kind, start, end } of spans) {
    masked += `${text.slice(reached, start)}${MASK_OPENING}${kind}]${'\n'.repeat(countLineBreaks(text.slice(start, end)))}`;
    reached = end;
  }
  return masked + text.slice(reached);
}

/** Masking twice changes nothing more. */
export async function maskSecrets(text: string, known: string[] = []): Promise<string> {
  return maskSpans(text, await findSecrets(text, known));
}

/** The very same record, if it holds no secret. `known` are values that are secret whatever they look like. */
export async function maskStrings<T>(value: T, known: string[] = []): Promise<T> {
  const texts = [...new Set(collectStrings(value))];
  // Most records hold none, and one search of the whole is much faster than one of each text.
  const whole = texts.join('\n\0\n');
  if ((await maskSecrets(whole, known)) === whole) return value;
  const masked = new Map<string, string>();
  for (const text of texts) masked.set(text, await maskSecrets(text, known));
  return mapStrings(value, (text) => masked.get(text) ?? text);
}
