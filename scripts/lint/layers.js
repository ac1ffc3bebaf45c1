// Which folder may import which. docs/architecture.md gives the reasons.

/** A feature imports only those before it, in `src-main` and in `src-renderer` alike. */
export const FEATURES = [
  'sessions',
  'recorder',
  'replay',
  'workspaces',
  'grading',
  'tasks',
  'models',
  'environments',
  'results',
  'authoring',
  'cutting',
  'agents',
  'rollouts',
  'mining',
  'reports',
  'audits',
  'studies',
  'ledger',
  'maintenance',
  'doctor',
  'sample',
];

const features = FEATURES.map((name) => `features/${name}`);
const LAYERS = [
  ...['lib', 'platform', 'rpc', 'cli', ...features, 'app', 'hosts'].map((name) => `src-main/${name}/`),
  'src-preload/',
  ...['lib', 'rpc', 'state', 'ui', ...features, 'app'].map((name) => `src-renderer/${name}/`),
  'src-renderer/',
];

const layerIndex = (file) => LAYERS.findIndex((layer) => file.startsWith(layer));

/** Code that runs in the page as well as in Node. */
const isShared = (file) => /^src-main\/(lib\/(?!node\/|tables\/)|.*\/shared\/)/.test(file);
const isInPage = (file) => /^src-(renderer|preload)\//.test(file);
/** These are loaded only by `cutpoint ledger`, and are generated from the ledger's routers. */
const isLedgerCommand = (file) => /\/ledger\/commands\/(?!index)/.test(file);
const isCommand = (file) => /^src-main\/(cli\/|features\/\w+\/commands[./])/.test(file);

/** The router's clients lie below it, and are typed by it. Nothing of it is loaded that way. */
export const isRouterType = (from, to) => to === 'src-main/app/router.ts' && /^src-(main\/cli|renderer)\//.test(from);

export function findLayerProblem(from, to, { isType, isLazy }) {
  if (to === 'electron' && !/^src-(preload|main\/hosts\/desktop)\//.test(from))
    return 'Only the desktop host and the preload may load Electron.';
  if (isRouterType(from, to)) return isType ? undefined : "Import only the router's type.";
  const isOurs = /^src-.*\.tsx?$/.test(to);
  if ((isShared(from) || isInPage(from)) && (to.startsWith('node:') || (isOurs && !isShared(to) && !isInPage(to))))
    return 'Code that runs in the page may import only lib/ (not node/ or tables/) and shared/ folders, and nothing of Node.';
  if (!isOurs) return undefined;

  if (layerIndex(from) < 0) return 'This folder has no place among the layers. Add it to scripts/lint/layers.js.';
  if (layerIndex(to) > layerIndex(from)) return `${LAYERS[layerIndex(from)]} comes before ${LAYERS[layerIndex(to)]}.`;
  if (to.includes('/sessions/formats/') && !from.startsWith('src-main/features/sessions/'))
    return 'Nothing outside sessions/ parses a log format.';
  if (
    /^src-main\/features\/grading\//.test(from) &&
    !isShared(to) &&
    /^src-main\/(rpc|platform\/library|features\/(?!grading))/.test(to)
  )
    return "Grading takes plain folders and no library, so that it bundles alone for Harbor's verifier.";
  if (isCommand(to) && !isCommand(from) && !from.startsWith('src-main/hosts/'))
    return 'Only commands and hosts may import commands.';
  if (
    isCommand(from) &&
    !isLedgerCommand(from) &&
    !isType &&
    !isLazy &&
    /^src-main\/(platform|rpc|features)\//.test(to) &&
    !isShared(to) &&
    !isCommand(to)
  )
    return 'A command calls routes. Importing the engine here would load it for every `--help`.';
  return undefined;
}
