// Resets the test runner in a check's copy to the task's version, so that a delivery cannot tamper with it. Other
// packages stay as the delivery installed them.
import fs from 'node:fs';
import path from 'node:path';
import { removeScratch, tryLstat } from '../../../lib/node/disk';
import { baseName, parentPath } from '../../../lib/paths';
import { type Folder, toFolder } from '../../../platform/folders/folder';
import { applyEnvironment, findFilesFolder, hasRealParents } from '../../../platform/sandbox/environment';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';
import { resolveHiddenPaths } from '../../../platform/sandbox/view';
import { writeScratchCopy } from '../execution/scratch-copy';

const RUNNER_PACKAGES = /\/(node_modules\/(\.bin\/)?(@?(jest|vitest)\b.*|_?mocha|expect|chai)|_?pytest|pluggy)$/;
const START_UP_HOOK = /\.pth$|^(site|user)customize(\.py)?$/;

/** Follows no link. */
function listChildren(root: string, folder: string): string[] {
  const isFolder = hasRealParents(root, `${folder}/_`) && fs.existsSync(path.join(root, folder));
  return isFolder ? fs.readdirSync(path.join(root, folder)).map((name) => `${folder}/${name}`) : [];
}

/** What is installed in a `node_modules` or a Python environment. */
function listPackages(root: string, folder: string): string[] {
  if (baseName(folder) !== 'node_modules')
    return listChildren(root, `${folder}/lib`).flatMap((python) => listChildren(root, `${python}/site-packages`));
  return listChildren(root, folder).flatMap((name) =>
    /^(@|\.bin$|\.pnpm$)/.test(baseName(name)) ? listChildren(root, name) : name,
  );
}

function readText(root: string, name: string): string {
  const file = path.join(root, name);
  const isFile = hasRealParents(root, name) && tryLstat(file)?.isFile();
  return isFile ? fs.readFileSync(file, 'utf8') : '';
}

/** The versions of the runners among the packages. */
function readRunnerVersions(root: string, packages: string[]): string {
  const versionOf = (name: string): string[] =>
    /\/node_modules\/(jest|vitest|mocha)$/.test(`/${name}`)
      ? (readText(root, `${name}/package.json`).match(/"version":\s*"[^"]*"/) ?? [])
      : (name.match(/\/pytest-[\d.]+dist-info$/) ?? []);
  return packages.flatMap(versionOf).sort().join();
}

/** Python runs these at its start. Those that no installed package owns were put there by hand. */
function removeStartUpHooks(cwd: string, packages: string[], own: string[]): void {
  const hooks = packages.filter((name) => START_UP_HOOK.test(baseName(name)) && !own.includes(name));
  const records = hooks.length > 0 ? packages.filter((name) => name.endsWith('.dist-info')) : [];
  const owned = records.map((name) => `\n${readText(cwd, `${name}/RECORD`)}`).join('');
  for (const name of hooks) {
    const runsCode = !name.endsWith('.pth') || /^import\s/m.test(readText(cwd, name));
    if (runsCode && baseName(parentPath(name)) === 'site-packages' && !owned.includes(`\n${baseName(name)},`))
      removeScratch(path.join(cwd, name));
  }
}

export async function restoreRunnerPackages(
  cwd: string,
  { root, leftOut }: Folder,
  policy: SandboxPolicy,
  signal: AbortSignal,
): Promise<void> {
  if (root === undefined) return;
  const environment = await policy.environment?.(signal);
  for (const folder of leftOut) {
    const made = environment?.folders.includes(folder) && findFilesFolder(environment, folder);
    const own = made ? listPackages(made, folder) : [];
    if (made && environment) {
      const present = listPackages(cwd, folder);
      const added = listPackages(root, folder).filter((name) => !present.includes(name) && hasRealParents(cwd, name));
      await writeScratchCopy({ ...toFolder(), root, leftOut: added }, cwd, resolveHiddenPaths(policy), signal);
      // A delivery may upgrade the runner, and half of an older one would not work.
      const isSame = readRunnerVersions(made, own) === readRunnerVersions(cwd, present);
      const folders = isSame ? own.filter((name) => RUNNER_PACKAGES.test(`/${name}`)) : [];
      await applyEnvironment({ ...environment, folders, files: [] }, cwd, () => true, signal);
    }
    removeStartUpHooks(cwd, listPackages(cwd, folder), own);
  }
}
