// Works out how a project is installed and checked, from its files and from the commands that a session ran in it.
import type { Folder } from '../../../platform/folders/folder';
import type { ProjectDefaults, Recipe } from '../shared/recipe';
import { REGISTRIES } from '../shared/registries';
import type { Call } from './calls';
import { generateSources } from './generated-files';
import { installManager, installPackage, USE_OWN_TOOLS } from './install-steps';
import { listKnownCalls, listPackages, type Package } from './packages';
import { listProjectChecks } from './project-checks';
import { listToolchains } from './toolchains';

export interface SetupSuggestion {
  /** The files in the workspace that call for it. */
  file: string;
  command: string;
  hosts: string[];
}

function listHosts({ language, manager }: Package): string[] {
  if (manager === 'conda' || manager === 'pixi') return [...REGISTRIES.conda, ...REGISTRIES.python];
  return manager === 'yarn' ? [...REGISTRIES.js, ...REGISTRIES.yarn] : REGISTRIES[language];
}

function buildSetup(files: Folder, packages: Package[], calls: Call[]): SetupSuggestion | undefined {
  const firsts = packages.filter((one) => packages.find(({ manager }) => manager === one.manager) === one);
  const tools = firsts.flatMap((one) => installManager(files, one));
  const installs = packages.map((one) => installPackage(files, one, calls));
  const used = packages.filter((one, at) => installs[at]?.length || installManager(files, one).length > 0);
  const steps = [
    ...(tools.length > 0 ? [USE_OWN_TOOLS, ...tools] : []),
    ...installs.flat(),
    ...packages.flatMap((one) => generateSources(files, one)),
  ];
  if (steps.length === 0) return undefined;
  const file = used.flatMap((one) => one.file ?? []).join(', ') || 'the tests';
  return { file, command: steps.join(' && '), hosts: [...new Set(used.flatMap(listHosts))] };
}

export function suggestSetup(workspace: Folder): SetupSuggestion | undefined {
  const calls = listKnownCalls(workspace, []);
  return buildSetup(workspace, listPackages(workspace, calls), calls);
}

export function inferRecipe(workspace: Folder, sessionCommands: string[], defaults: ProjectDefaults = {}): Recipe {
  const calls = listKnownCalls(workspace, sessionCommands);
  const packages = listPackages(workspace, calls);
  const inferred = buildSetup(workspace, packages, calls);
  const command = (defaults.setup ?? inferred?.command)?.trim();
  const hosts = [...new Set([...(inferred?.hosts ?? []), ...(defaults.hosts ?? [])])];
  return {
    setup: command ? { command, hosts } : undefined,
    toolchains: listToolchains(workspace, packages),
    checks: listProjectChecks(workspace, packages),
  };
}
