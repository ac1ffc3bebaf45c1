// Finds the secrets in a file. Its path tells whether a value is a credential, a test fixture or just code.
import { setImmediate as pause } from 'node:timers/promises';
import { unzipSync } from 'node:zlib';
import { LIMITS } from '../../lib/limits';
import { decodeText, isBinary } from '../../lib/node/text';
import { type Content, hashContent, readBlocks, sha256Hex } from '../folders/folder';
import { findCredentials, isKeyStore } from './credential-files';
import { CONTEXTUAL_KINDS, findSecrets, looksRandom, maskSecrets, maskSpans, type SecretSpan } from './secrets';
import { createCodeDetector, isFixture, isGenerated } from './source-code';

export interface FileSecret {
  /** What it is, as in "GitHub token". Safe to show. */
  kind: string;
  value: string;
  /** What the user allows it by: its variable, or else a short hash. Safe to show. */
  name: string;
  line: number;
}

const MADE_UP =
  /(?<![a-z])(?:test|fake|mock|dummy|sample|demo|invalid|secret|foo|abc|xxx|my|not|should)(?![a-z])|12345|abcde|a1b2c3/i;
const EXAMPLE_PASSWORD = /^(?:my|super)?(?:pass(?:word)?|secret|admin|test)(?:123\d*)?!?$/i;
const UNREAL_HOST =
  /@(?:localhost|127\.0\.0\.1|[\w.-]*example\.\w+|[\w.-]+\.(?:example|test|invalid)|[\w-]+)(?![\w.-])/;
const VARIABLE = /([A-Za-z_][\w.-]*)\\?["']?\]?[ \t]*[:=][ \t]*\\?["']?$/;

/** Whether it cannot be an ordinary word, name or number, so that every occurrence of it is the secret. */
export const isDistinctiveSecret = (value: string): boolean =>
  looksRandom(value) || (value.length >= 8 && /^(?=.*[a-z])(?=.*\d)(?=.*[!#$%&*+?@^~])\S+$/i.test(value));

function isExample(path: string, text: string, { kind, start, end }: SecretSpan): boolean {
  const value = text.slice(start, end);
  const password = /:\/\/[^\s:/@]*:(\S+)@/.exec(value)?.[1] ?? value;
  const isLogin = kind === 'password in a URL' || kind === 'database password';
  if (kind !== 'credential' && EXAMPLE_PASSWORD.test(password)) return true;
  if (isLogin && !isDistinctiveSecret(password) && UNREAL_HOST.test(text.slice(start, end + 100))) return true;
  if (isGenerated(path)) return CONTEXTUAL_KINDS.includes(kind) && !isLogin;
  if (!isFixture(path)) return /\.(?:mdx?|rst)$/i.test(path) && kind !== 'private key' && MADE_UP.test(password);
  const isWeak = CONTEXTUAL_KINDS.includes(kind) && !(looksRandom(password) && password.length >= 20);
  return isWeak || kind === 'private key' || kind === 'JSON web token' || MADE_UP.test(password);
}

const hashName = (value: string): string => `secret-${sha256Hex([value]).slice(0, 6)}`;

async function findSecretsInText(path: string, text: string): Promise<FileSecret[]> {
  const isCode = createCodeDetector(path, text);
  const shaped = await findSecrets(text);
  const overlaps = (a: Omit<SecretSpan, 'kind'>, b: Omit<SecretSpan, 'kind'>): boolean =>
    a.start < b.end && b.start < a.end;
  const credentials = findCredentials(path, text)
    .filter(({ isSecret }) => isSecret)
    .map((one) => ({ ...one, kind: shaped.find((span) => overlaps(span, one))?.kind ?? 'credential' }));
  const others = shaped.filter(
    (span) =>
      !credentials.some((one) => overlaps(span, one)) && !(CONTEXTUAL_KINDS.includes(span.kind) && isCode(span.start)),
  );
  const found = new Map<string, FileSecret>();
  for (const span of [...credentials, ...others]) {
    const value = text.slice(span.start, span.end);
    if (found.has(value) || value.includes('REDACTED-') || isExample(path, text, span)) continue;
    const variable =
      'name' in span ? span.name : VARIABLE.exec(text.slice(Math.max(0, span.start - 80), span.start))?.[1];
    // "key" or "password" would allow far more than the user saw.
    const name = variable && /[_A-Z]/.test(variable.slice(1)) && !looksRandom(variable) ? variable : hashName(value);
    found.set(value, { kind: span.kind, value, name, line: text.slice(0, span.start).split('\n').length });
  }
  return [...found.values()];
}

const OVERLAP = 8192;

/** Git's loose objects and `.gz` files. */
function tryInflate(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f && bytes[0] !== 0x78) return bytes;
  try {
    return unzipSync(bytes, { maxOutputLength: 4 * LIMITS.storedFileBytes });
  } catch {
    return bytes;
  }
}

/** All the text in a file, in parts if it is large. Of a binary file, its runs of printable characters. */
function* readTexts(content: Content): Generator<string> {
  const printable = (bytes: Buffer): string => (bytes.toString('latin1').match(/[ -~\n]{16,}/g) ?? []).join('\n');
  if (content.size <= LIMITS.storedFileBytes || !content.locate) {
    const bytes = tryInflate(content.read());
    yield isBinary(bytes) ? printable(bytes) : decodeText(bytes);
    return;
  }
  let before: string | undefined;
  for (const block of readBlocks(content.locate())) {
    if (before === undefined && isBinary(block)) return;
    const text = `${before?.slice(-OVERLAP) ?? ''}${block.toString()}`;
    yield (before = text);
  }
}

const MAX_CACHED_FILES = 200_000;
/** Cached by content, since the editor checks again after every edit. */
const scanCache = new Map<string, FileSecret[]>();

/** `path` is empty for a text that is no file. */
export async function findFileSecrets(path: string, content: Content): Promise<FileSecret[]> {
  const id = `${content.oid ?? hashContent(content)} ${path}`;
  const known = scanCache.get(id);
  if (known) return known;
  const secrets: FileSecret[] = [];
  if (isKeyStore(path) && !isFixture(path) && isBinary(content.read())) {
    const value = hashContent(content);
    secrets.push({ kind: 'key store', value, name: hashName(value), line: 1 });
  }
  for (const text of readTexts(content)) {
    secrets.push(...(await findSecretsInText(path, text)));
    await pause();
  }
  if (scanCache.size >= MAX_CACHED_FILES) scanCache.clear();
  scanCache.set(id, secrets);
  return secrets;
}

/** Masks a file for an LLM. In a credential file only plain words stay, since a judge may have to check them. */
export function maskFile(path: string, text: string): Promise<string> {
  const values = findCredentials(path, text)
    .filter(({ isSecret, start, end }) => isSecret || !/^[a-z]{1,12}$/.test(text.slice(start, end)))
    .map((one) => ({ ...one, kind: 'credential' }));
  return maskSecrets(maskSpans(text, values));
}
