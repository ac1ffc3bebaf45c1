// Finds e-mail addresses and home folders in a text.
import { createCodeDetector, isFixture, isGenerated } from '../../../platform/secrets/source-code';
import { lineAt } from './context';

export interface PrivateValue {
  kind: 'secret' | 'email' | 'home-path';
  value: string;
  /** What it is, as in "GitHub token". */
  what: string;
  /** A secret's variable or hash. Any other value is safe to show, and is its own name. */
  name: string;
  line: number;
}

/** Only common top-level domains, so that code such as `weights@inputs.sum` is not taken for an address. */
const DOMAIN_END =
  '[a-z]{2}|com|org|net|edu|gov|mil|int|info|biz|name|dev|app|xyz|tech|cloud|email|online|science|local|lan|internal';
const EMAIL = new RegExp(
  `(?<=^|[^\\w.%+\\\\-]|\\\\[nrt])[A-Za-z0-9][\\w.%+-]{0,63}@(?:[A-Za-z0-9-]{2,63}\\.){1,6}(?:${DOMAIN_END})(?![\\w(-]|\\.\\w)`,
  'gi',
);
const NO_PERSON =
  /^(?:git|no-?reply|do-?not-?reply|user|you|your[._-]?\w*|name|email|test|foo|someone)@|[@.](?:example\.(?:com|org|net)|(?:your|my)-?(?:domain|company)\.\w+|(?:test|acme|domain|company)\.com)$|@\dx\./i;
/** A product of matrices, as in `x@self.Wq`. */
const ARITHMETIC = /@(?:self|this|np|torch)\.|\.(?:[A-Z][a-z]+|[a-z]+[A-Z]\w*)$/;

const HOME =
  /(?<=^|[^\w.~/-]|file:\/\/|\\[nrt]|\/mnt\/[a-z]|\/[a-z](?=\/Users))(?:\/home\/|\/Users\/|[A-Za-z]:(?:\\{1,4}|\/)[Uu]sers(?:\\{1,4}|\/))([\p{L}\p{N}_](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}_])?(?: [\p{L}]+(?=\\))?)/gu;
/** Ten times as fast to search for. */
const MAY_HAVE_HOME = /\/home\/|[\\/][Uu]sers[\\/]/;
const NO_OWNER =
  /^(?:user\d*|username|you|me|name|runner|ubuntu|node|app|jovyan|vscode|linuxbrew|ec2-user|shared|public|default|.|foo|bar|test|example|someone|dev|your-?\w*)$/i;
/** In a web app, `/home/settings` is a page. */
const ROUTE = /route|href|navigate|redirect|fetch|url|link|\bto=|\bpath[:=]|\.(?:get|post|put|delete|use|push)\(/i;

/** `path` is empty for a text that is no file. */
export function findPersonalValues(path: string, text: string): PrivateValue[] {
  if (isFixture(path) || isGenerated(path)) return [];
  const found = new Map<string, PrivateValue>();
  const isCode = createCodeDetector(path, text);
  const add = (kind: PrivateValue['kind'], value: string, what: string, index: number): void => {
    if (!found.has(value) && !isCode(index))
      found.set(value, { kind, value, what, name: value, line: lineAt(text, index) });
  };
  const before = (index: number): string =>
    text
      .slice(Math.max(0, index - 200), index)
      .split('\n')
      .pop() ?? '';
  for (const { 0: value, index } of text.includes('@') ? text.matchAll(EMAIL) : []) {
    // Before the host of a URL, it is a login.
    const isLogin = /:\/\/[^\s/]*$/.test(before(index));
    if (!NO_PERSON.test(value) && !ARITHMETIC.test(value) && !isLogin) add('email', value, 'e-mail address', index);
  }
  for (const { 0: value, 1: owner = '', index } of MAY_HAVE_HOME.test(text) ? text.matchAll(HOME) : [])
    if (!NO_OWNER.test(owner) && !(/['"`]$/.test(before(index)) && ROUTE.test(before(index).slice(-24))))
      add('home-path', value, 'home folder', index);
  return [...found.values()];
}
