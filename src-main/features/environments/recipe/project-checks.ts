// Finds the lint, type and format commands that a project demands, and that change no file.
import type { Folder } from '../../../platform/folders/folder';
import { escapeRegExp } from '../../../lib/words';
import type { ProjectCheck } from '../shared/recipe';
import { type Call, inFolder, listCalls, quoteWord } from './calls';
import { joinPath, readScripts, readText } from './manifests';
import type { Package } from './packages';

type Kind = ProjectCheck['kind'];
type Basis = NonNullable<ProjectCheck['basis']>;

const TOOLS: [Kind, RegExp][] = [
  ['format', /^(prettier .*(--check|-c|-l|--list-different)\b|biome format|dprint check|gofmt .*-l\b)/],
  ['format', /^(ruff format|black|isort|cargo fmt) .*--check/],
  ['types', /^((vue-)?tsc .*--noEmit|mypy |pyright |svelte-check )/],
  ['lint', /^(eslint|oxlint|stylelint|markdownlint(-cli2)?|biome (check|lint|ci)|xo|standard|next lint) /],
  ['lint', /^(ruff check|flake8|pylint|go vet|cargo clippy) /],
];
const WRITES = /^(--(fix|write|apply|watch|unsafe)|-w$)/;
/** In the order in which they are quoted: what the agent is told comes first. */
const DEMANDING = [
  /^(CLAUDE|AGENTS|\.claude\/CLAUDE)\.md$/,
  /^(\.husky\/[\w-]+|\.pre-commit-config\.yaml|lefthook\.ya?ml)$/,
  /^(\.github\/workflows\/[^/]+|\.gitlab-ci)\.ya?ml$/,
  /^(CONTRIBUTING\.md|Makefile|[Jj]ustfile|\.?mise\.toml|mise-tasks\/.*)$/,
];
const TOOL_MENTION =
  /\b(?:ruff|black|isort|mypy|pyright|flake8|pylint|go vet|gofmt|cargo (?:clippy|fmt))\b[^`"#|;&)]*/g;
const LANGUAGES: [ProjectCheck['languages'][number], RegExp][] = [
  ['go', /^go(fmt)?$/],
  ['rust', /^cargo$/],
  ['python', /^(ruff|black|isort|mypy|pyright|flake8|pylint)$/],
];

const findLanguage = ({ program }: Call): ProjectCheck['languages'][number] =>
  LANGUAGES.find(([, tool]) => tool.test(program))?.[0] ?? 'javascript';

function findKind({ program, args }: Call): Kind | undefined {
  const line = `${[program, ...args].join(' ')} `;
  return args.some((word) => WRITES.test(word)) ? undefined : TOOLS.find(([, tool]) => tool.test(line))?.[0];
}

function listDemands(files: Folder): Basis[] {
  const paths = [...files.entries.keys()].sort();
  return DEMANDING.flatMap((pattern) => paths.filter((file) => pattern.test(file))).flatMap((file) =>
    readText(files, file)
      .split('\n')
      .map((line) => ({ file, quote: line.trim() })),
  );
}

function listScriptChecks(files: Folder, { folder, manager }: Package, demands: Basis[]): ProjectCheck[] {
  const manifest = joinPath(folder, 'package.json');
  const lines = readText(files, manifest).split('\n');
  return [...readScripts(files, folder)].flatMap(([name, script]) => {
    const calls = listCalls(files, script, folder);
    const kinds = new Set(calls.map(findKind));
    const [kind] = kinds;
    if (!kind || kinds.size > 1) return [];
    const mention = new RegExp(`\\b(npm|pnpm|yarn|bun)( run)? ${escapeRegExp(name)}(?![\\w:-])`);
    const demand = demands.find(({ quote }) => mention.test(quote) && quote.includes(folder));
    const quote = lines.find((line) => line.includes(`${JSON.stringify(name)}:`))?.trim();
    const basis = demand ?? (quote === undefined ? undefined : { file: manifest, quote });
    const languages = [...new Set(calls.map(findLanguage))];
    return [{ kind, run: inFolder(folder, `${manager} run ${quoteWord(name)}`), languages, basis }];
  });
}

/** The commands that the project's own files spell out, of tools that its set-up installs. */
function listToolChecks(files: Folder, packages: Package[], demands: Basis[]): ProjectCheck[] {
  const found = new Map<string, ProjectCheck>();
  for (const basis of demands) {
    for (const call of (basis.quote.match(TOOL_MENTION) ?? []).flatMap((text) => listCalls(files, text))) {
      const { program, args } = call;
      const kind = findKind(call);
      const language = findLanguage(call);
      const root = packages.find((one) => one.folder === '' && one.language === language);
      const isInstalled =
        language !== 'python' ||
        new RegExp(`["'\\n]${program}\\b`).test(readText(files, root?.file ?? '') + readText(files, 'pyproject.toml'));
      // Prose, such as "mypy must pass", has words that are neither options nor paths.
      const isPath = (word: string): boolean =>
        [...files.entries.keys()].some((at) => `${at}/`.startsWith(`${joinPath('', word)}/`));
      const isCommand =
        args.length > 0 &&
        args.every((word) => /^(-|\.|(check|format|vet|clippy|fmt|warnings)$)/.test(word) || isPath(word));
      if (!kind || !root || !isInstalled || !isCommand || found.has(`${program} ${kind}`)) continue;
      const command = [program, ...args].map(quoteWord).join(' ');
      // gofmt exits with 0 whatever it lists.
      const run = program === 'gofmt' ? `! ${command} | grep .` : command;
      found.set(`${program} ${kind}`, { kind, run, languages: [language], basis });
    }
  }
  return [...found.values()];
}

export function listProjectChecks(files: Folder, packages: Package[]): ProjectCheck[] {
  const demands = listDemands(files);
  const scripts = packages.flatMap((one) => (one.language === 'js' ? listScriptChecks(files, one, demands) : []));
  return [...scripts, ...listToolChecks(files, packages, demands)];
}
