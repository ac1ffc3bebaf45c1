// Turns a setup into a command line, the files of a fresh home, and what the sandbox has to allow.
import path from 'node:path';
import { parse } from 'unbash';
import { badInput, notFound } from '../../lib/errors';
import { tryStat } from '../../lib/node/disk';
import { type NetworkPolicy, normalizeNetwork } from '../../platform/sandbox/network';
import { shellQuote } from '../../platform/sandbox/process';
import { checkCommandSupport } from '../../platform/sandbox/runtime';
import { findProgram, tryRealPath } from '../../platform/sandbox/toolchains';
import { findSecretsInEnv, findSecretsInLogin, KeyMasker } from '../../platform/secrets/key-masker';
import { readLoginCopy } from './login';
import { findPreset } from './presets';
import type { AgentPreset, McpServerAddress } from './presets/preset';
import type { Setup } from './shared/setup';

export interface AgentLaunch {
  command: string;
  env: Record<string, string>;
  /** All that its home holds at the start. */
  files: Record<string, string>;
  /** Among `files`, the copy of the user's login. */
  login?: string;
  variables: string[];
  /** The setup's folders, and the program that it runs. */
  allowed: string[];
  network?: NetworkPolicy;
  keys: KeyMasker;
}

const INTERPRETER = /^(sh|bash|zsh|python[\d.]*|node|ruby|perl)$/;

/** Shell commands that only prepare for a program. */
const PREPARATION = /^(export|printf|set|exit)$/;

/** The words of the first simple command that does more than prepare. */
function firstCommandWords(command: string): string[] {
  type Node = { type?: string; name?: { value?: string }; suffix?: { type?: string; value?: string }[] };
  let first: Node | undefined;
  // The syntax tree's nodes are lazy getters, and only serialising it visits them all.
  JSON.stringify(parse(command), (_, node: Node | null) => {
    if (node?.type !== 'Command') return first ? undefined : node;
    const name = node.name?.value ?? '';
    const onlyRedirects = name === 'exec' && node.suffix?.every(({ type }) => type === 'Redirect');
    if (!PREPARATION.test(name) && !onlyRedirects) first ??= node;
    return undefined;
  });
  return [first?.name, ...(first?.suffix ?? [])].map((word) => word?.value ?? '');
}

/** The program that a command starts with, and the script that it gives an interpreter. For npm: all node_modules. */
export function findProgramFiles(command: string): string[] {
  const [name = '', ...rest] = firstCommandWords(command);
  const script = rest.find((word) => !word.startsWith('-') || /^-\w*[cem]$/.test(word)) ?? '';
  const onPath = name.includes('/') ? undefined : findProgram(name);
  const program = path.isAbsolute(name) ? name : onPath;
  const files = [program, INTERPRETER.test(path.basename(name)) && path.isAbsolute(script) ? script : undefined];
  return files.flatMap((file) => {
    const real = file && tryStat(file)?.isFile() ? tryRealPath(file) : undefined;
    return real ? (/^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? real) : [];
  });
}

function buildNetwork(setup: Setup, preset: AgentPreset | undefined): NetworkPolicy | undefined {
  const url = setup.baseUrl === undefined ? undefined : new URL(setup.baseUrl);
  const model = url
    ? [`${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`]
    : (preset?.hosts(setup) ?? []);
  const network = normalizeNetwork({ hosts: [...model, ...setup.hosts], ports: setup.ports });
  if (network.hosts.length + network.ports.length > 0) return network;
  if (!preset) return undefined;
  throw badInput(
    `${setup.name} could not reach its model, since Cutpoint knows no host for ${setup.model}. ` +
      'Write the model as provider/model, or give the setup a --host and its key with --env.',
  );
}

/** Throws for a setup that cannot start, so a run can fail early. `shared` names more variables to pass through. */
export async function prepareLaunch(
  setup: Setup,
  shared: string[] = [],
  tools?: McpServerAddress,
): Promise<AgentLaunch> {
  const unsupported = checkCommandSupport();
  if (unsupported) throw badInput(unsupported);
  const unset = [...setup.variables, ...shared].find((name) => process.env[name] === undefined);
  if (unset) throw badInput(`${setup.name} is to get the variable ${unset}, which is not set here.`);
  const preset = findPreset(setup);
  const start = setup.command ?? preset?.program;
  if (start === undefined) throw badInput(`${setup.name} ran elsewhere, and cannot be run here.`);
  if (preset && setup.command === undefined && !findProgram(start)) {
    throw notFound(
      `${setup.name} needs \`${start}\`, which is not on PATH. Install it: npm install -g ${preset.package}`,
    );
  }

  // The user's own key and login go only to the agent's own hosts, never to an address that a setup gives.
  const atVendor = setup.baseUrl === undefined ? preset : undefined;
  const keys = atVendor?.keys(setup).filter((name) => process.env[name]) ?? [];
  const login = atVendor && keys.length === 0 ? readLoginCopy(atVendor, setup) : undefined;
  const launch = preset?.launch(setup, tools);
  const forLogin = (login && preset?.login?.variables?.filter((name) => process.env[name])) ?? [];
  const variables = [...new Set([...keys, ...forLogin, ...setup.variables, ...shared])];
  const command = [start, ...(launch?.arguments.map(shellQuote) ?? [])].join(' ');
  return {
    command: launch?.wrapCommand?.(command) ?? command,
    env: {
      ...(setup.model && { CUTPOINT_MODEL: setup.model }),
      ...(setup.baseUrl && { CUTPOINT_BASE_URL: setup.baseUrl }),
      ...launch?.env,
    },
    files: { ...launch?.files, ...(login && { [login.to]: login.text }) },
    login: login?.to,
    variables,
    allowed: [...setup.allow, ...findProgramFiles(start)],
    network: buildNetwork(setup, preset),
    keys: new KeyMasker([...(await findSecretsInEnv(variables)), ...(login ? findSecretsInLogin(login.text) : [])]),
  };
}
