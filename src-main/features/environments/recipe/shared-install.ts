// Splits a set-up command into the installs that it opens with, and the rest. The installs run in a folder that holds
// only their manifests, so what they make cannot hold any cut's code, and all cuts with those manifests can share it.
import { parse } from 'unbash';
import warmGo from '../../../../resources/warm-go.sh?raw';
import { type Folder, toFolder } from '../../../platform/folders/folder';
import { type Call, listCalls, quoteWord } from './calls';
import { isInstall, listInstallInputs } from './install-inputs';
import { asStep, USE_OWN_TOOLS } from './install-steps';
import { joinPath, listFoldersWith, pickText, readManifest } from './manifests';

export interface SharedInstall {
  command: string;
  manifests: Folder;
  /** Compiles the dependencies. */
  warmUp?: string;
  /** The steps that need the whole workspace. */
  rest?: string;
}

function splitSteps(command: string): string[] {
  const [statement, ...others] = parse(command).commands;
  const list = statement?.command;
  if (others.length > 0 || list?.type !== 'AndOr' || list.operators.includes('||')) return [command];
  return command.slice(list.end).trim() === ''
    ? list.commands.map(({ pos, end }) => command.slice(pos, end))
    : [command];
}

/** No expansion, redirection, pipe or second line, and a `cd` only where it ends with its step. */
const isPlain = (step: string): boolean =>
  !/[$`<>*?\n]|(?<!\|)\|(?!\|)|(?<!&)&(?!&)|^[^({]*\bcd\b|(?<!\()\bcd\b/.test(step.replace(/'[^']*'/g, ''));

function buildWarmUp(manifests: Folder, calls: Call[]): string | undefined {
  const crates = listFoldersWith(manifests, 'Cargo.toml');
  const own = crates.flatMap(
    (folder) => pickText(readManifest(manifests, folder, 'Cargo.toml'), 'package', 'name') ?? [],
  );
  // The stand-ins for the project's own crates must not pass for builds of them.
  const cargo = `cargo test --no-run --offline; cargo clean --offline ${own.map((name) => `-p ${quoteWord(name)}`).join(' ')} || rm -rf target`;
  const steps = calls.flatMap(({ program, args, folder }) => {
    if (program === 'go' && args[0] === 'mod') return asStep(folder, `sh -c ${quoteWord(warmGo)}`);
    const isUsual = ![...manifests.entries.keys()].some((name) => name.includes('.cargo/config'));
    return program === 'cargo' && args[0] === 'fetch' && isUsual ? asStep(folder, `{ ${cargo}; }`) : [];
  });
  return [...new Set(steps)].join('\n') || undefined;
}

export function findSharedInstall(workspace: Folder, command: string): SharedInstall | undefined {
  const steps = splitSteps(command.trim());
  const manifests = toFolder();
  const calls: Call[] = [];
  const end = steps.findIndex((step) => {
    if (step === USE_OWN_TOOLS) return false;
    const own = isPlain(step) ? listCalls(workspace, step) : [];
    const inputs = own.map((call) => listInstallInputs(workspace, call));
    if (own.length === 0 || inputs.includes(undefined)) return true;
    for (const [name, entry] of inputs.flatMap((some) => some ?? [])) manifests.entries.set(name, entry);
    calls.push(...own);
    return false;
  });
  const rest = end < 0 ? [] : steps.slice(end);
  if (calls.length === 0 || listCalls(workspace, rest.join(' && ')).some(isInstall)) return undefined;
  manifests.emptyFolders = [...new Set(calls.map(({ folder }) => joinPath(folder, '')))].filter(Boolean);
  const shared = steps.slice(0, steps.length - rest.length);
  return {
    command: shared.join(' && '),
    manifests,
    warmUp: buildWarmUp(manifests, calls),
    rest: rest.length > 0 ? [...shared.filter((step) => step === USE_OWN_TOOLS), ...rest].join(' && ') : undefined,
  };
}
