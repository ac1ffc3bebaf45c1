// Recognises credential files, such as `.env` and `.netrc`, and finds the values in them.
import { listSome } from '../../lib/words';
import { isPlaceholder, looksRandom } from './secrets';

export interface Credential {
  /** The variable or field that it is the value of. */
  name: string;
  start: number;
  end: number;
  /** False if it is suspect only because it is in a credential file. */
  isSecret: boolean;
}

const QUOTED = String.raw`"(?<double>(?:[^"\\]|\\[^])*)"|'(?<single>[^']*)'`;
/** A line that is commented out often holds last month's key. */
const ASSIGNMENT = new RegExp(
  String.raw`^[ \t\ufeff#;-]*(?:export[ \t]+)?(?://\S*:)?(?<name>[\w.-]+)[ \t]*(?:=|:(?=[ \t]))[ \t]*(?:${QUOTED}|(?<bare>[^\s#].*?)(?=[ \t]+#|[ \t]*\r?$))`,
  'dgm',
);
/** Not a sentence: a file of translations may be called `auth.json` too. */
const FIELD = /"(?<name>[^"\\]+)"\s*:\s*"(?<double>-----BEGIN [^"]*|(?:[^"\\\s]|\\.)*)"/dg;
const NETRC = new RegExp(String.raw`\b(?<name>password|account)\s+(?:${QUOTED}|(?<bare>\S+))`, 'dg');
const WHOLE = /^\s*(?<bare>\S(?:[^]*\S)?)/dg;

const fileName = (names: string): RegExp => new RegExp(`(?:^|/)(?:${names})$`, 'i');
const KEY_STORE = /\.(?:p12|pfx|jks|keystore)$/i;

const FORMATS: [path: RegExp, values: RegExp][] = [
  [
    fileName(String.raw`\.env(?:[._-][\w.-]+)?|[\w.-]+\.env|\.envrc|\.flaskenv|\.dev\.vars|\.Renviron|\.secrets`),
    ASSIGNMENT,
  ],
  [
    fileName(
      String.raw`\.npmrc|\.yarnrc\.yml|\.pypirc|\.my\.cnf|\.s3cfg|\.boto|\.databrickscfg|rclone\.conf|\.kube/config|kubeconfig|credentials|\.?(?:secrets?|credentials)\.(?:toml|ya?ml|ini)|[\w.-]+\.tfvars`,
    ),
    ASSIGNMENT,
  ],
  [fileName(String.raw`[._]netrc`), NETRC],
  [fileName(String.raw`\.pgpass`), /^(?!#)(?:[^:\n]*:){4}(?<bare>[^\r\n]+)/dgm],
  [fileName(String.raw`\.git-credentials`), /:\/\/(?:[^:/\s]*:)?(?<bare>\S+)@/dg],
  [fileName(String.raw`\.htpasswd`), /^[^:\n]+:(?<bare>\S+)/dgm],
  [
    fileName(
      String.raw`(?:kaggle|auth|token|\.?secrets?|[\w.-]*credentials|client_secret[\w.-]*|[\w.-]*service[_-]?account[\w.-]*|\.docker/config)\.json`,
    ),
    FIELD,
  ],
  [
    fileName(String.raw`id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[^/]+\.(?:pem|key|p8|ppk)`),
    /(?<bare>-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?-----END [A-Z ]*-----|^PuTTY-User-Key-File[^]*\S|^[\w+/=-]{16,}(?=\s*$))/dg,
  ],
  [
    fileName(
      String.raw`\.(?:vault[_-])?token|\.?(?:[a-z]+[_-])?api[_-]?key(?:\.txt)?|\.?(?:hf|huggingface)[_/-]token(?:\.txt)?`,
    ),
    WHOLE,
  ],
];

const TEMPLATE = /[._-](?:example|sample|template|dist|defaults?|schema)(?:\.\w+)?$/i;
const SECRET_NAME =
  /key|token(?!s|iz)|secret|pass|pwd|pw$|auth(?!or)|cred|salt|cookie|private|mnemonic|^account$|(?:^|_)(?:pat|pin|psk|otp)$/i;
const SETTING_NAME =
  /(?:host|hostname|port|env|environment|level|mode|dirs?|path|file|folder|root|home|model|region|zone|url|uri|base|endpoint|registry|repository|server|origins?|domain|name|user|login|project|entity|bucket|database|db|version|type|kind|format|provider|backend|driver|device|devices|lang|locale|tz|timeout|ttl|size|linker|prefix)$/i;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|-?[\d.,]{1,5}|\[.*|[{|>])$/i;
const MADE_UP = /^(?:sk-)?(?:test|fake|mock|dev|local)(?:[_-]?[a-z]+)?[_-]?\d{0,3}$/i;
const WORD = /^(?:(?:(?:[A-Z]?[a-z]{1,14}){1,2}[A-Z]{0,3}|[A-Z]{1,12})\d{0,3}|\d{1,4}[A-Za-z]{0,3})$/;
const URL_PASSWORD = /^[\w+]+:\/\/[^\s:/@]*:(?<password>\S+)@/d;

const findValuePattern = (path: string): RegExp | undefined =>
  TEMPLATE.test(path) ? undefined : FORMATS.find(([name]) => name.test(path))?.[1];

/** A binary file that is nothing but keys. */
export const isKeyStore = (path: string): boolean => KEY_STORE.test(path);

export const isCredentialFile = (path: string): boolean => findValuePattern(path) !== undefined;

export const describeUndecided = (paths: string[]): string =>
  `Whether ${listSome(paths)} changed cannot be told: only the library that replaced a short password can recognize it.`;

/** Such as `EUR`, `AdamW`, `resnet50` or `en_US`, but not `Summer24`, which is how people make up passwords. */
const isPlain = (value: string): boolean =>
  value.length <= 24 &&
  !looksRandom(value) &&
  !/^[A-Z][a-z]+[_.-]?\d+$/.test(value) &&
  value.split(/[ _.,/+-]+/).every((part) => WORD.test(part));

function toCredential(name: string, value: string, start: number): Credential | undefined {
  const [from, to] = URL_PASSWORD.exec(value)?.indices?.groups?.password ?? [0, value.length];
  const own = value.slice(from, to);
  // A password may well begin with a sign that marks a placeholder elsewhere.
  const isBlank = /^[$%<{[(*]/.test(own) ? /^\$[A-Z_]+\b|\$[{(]|^\W.*[>})%*]$/.test(own) : isPlaceholder(own);
  if (!own.includes('PRIVATE KEY-----') && (own === '' || isBlank || MADE_UP.test(own))) return undefined;
  const isSetting = SETTING_NAME.test(name) && !/secret_key_base/i.test(name);
  if (SWITCH.test(own) && !/(?:pass(?:word)?|pwd|pin)$/i.test(name)) return undefined;
  const isSecret = from > 0 || (SECRET_NAME.test(name) && !isSetting) || own.split(/[^A-Za-z\d]+/).some(looksRandom);
  return isSecret || (!isSetting && !isPlain(own) && Number.isNaN(Number(own)))
    ? { name, start: start + from, end: start + to, isSecret }
    : undefined;
}

/** Every value but switches, numbers, placeholders, settings such as a host or a folder, and plain words. */
export function findCredentials(path: string, text: string): Credential[] {
  const format = findValuePattern(path);
  return [...(format ? text.matchAll(format) : [])].flatMap(({ groups, indices }) => {
    const at = indices?.groups?.double ?? indices?.groups?.single ?? indices?.groups?.bare;
    const found = at && toCredential(groups?.name ?? 'key', text.slice(...at), at[0]);
    // `# Note: these are for staging` is a comment.
    const isComment = found && !found.isSecret && /^\s*[#;]/.test(text.slice(indices?.[0]?.[0], found.start));
    return found && !isComment && (found.isSecret || format !== FIELD) ? found : [];
  });
}
