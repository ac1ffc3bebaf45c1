// Decides what Harbor copies out of the agent's container: the workspace, without what its dependency folders hold.
import { baseName } from '../../../lib/paths';
import { isLeftOutName } from '../../../platform/folders/scan';
import { shellQuote } from '../../../platform/sandbox/process';
import type { Item } from '../../grading/shared/rubric';
import { type Task, taskPart } from '../../tasks/task';
import { HARBOR_PATHS } from './contract';

const DEPENDENCY_FOLDERS = ['node_modules', '.venv', '.tox', '.pixi'];

/** Folders that are known by a file in them, such as `pyvenv.cfg`, and not by their name. */
function listMarkedFolders(task: Task): string[] {
  const { entries, leftOut } = taskPart(task, 'workspace');
  const crates = [...entries.keys()].filter((name) => baseName(name) === 'Cargo.toml');
  const targets = crates.map((name) => name.replace(/Cargo\.toml$/, 'target'));
  const all = [...targets, ...leftOut.filter((name) => !isLeftOutName(baseName(name)))];
  return [...new Set(all)].filter((name) => /^[\w./@-]+$/.test(name));
}

/**
 * Patterns for `tar --exclude`. Each folder itself stays, with the file that marks it, so a check sees that it was
 * there. One that the project tracks files in, or that a check looks into, is copied whole.
 */
export function listArtifactExcludes(task: Task, items: Item[]): string[] {
  const tracked = (['workspace', 'reference'] as const).flatMap((part) => [...taskPart(task, part).entries.keys()]);
  const checked = items
    .flatMap(({ when, check }) => [when, check])
    .flatMap((check) => (check && 'path' in check ? (check.path ?? []) : []));
  const isUnused = (folder: string): boolean =>
    ![...tracked, ...checked].some((name) => `/${name}`.includes(`/${folder}/`));
  return [
    ...DEPENDENCY_FOLDERS.filter(isUnused).map((name) => `*/${name}/*`),
    ...listMarkedFolders(task).flatMap((name) => (isUnused(name) ? `./${name}/*/*` : [])),
  ];
}

/**
 * With excludes, Harbor gives up the whole folder at a link that is absolute or leads out. This command runs first. It
 * makes the links that stay inside relative, and removes the others, which no check would get anyway.
 */
export function buildLinkCleanup(excludes: string[]): string {
  const { workspace } = HARBOR_PATHS;
  const mend = [
    'for link; do',
    'to=$(readlink "$link");',
    'case $(realpath -m "$link") in',
    `${workspace} | ${workspace}/*) case $to in /*) ln -sfnr "$to" "$link" ;; esac ;;`,
    '*) rm "$link" ;;',
    'esac; done',
  ].join(' ');
  const pruned = excludes.map((pattern) => `-path ${shellQuote(pattern)} -prune -o `).join('');
  return `cd ${workspace} && find . ${pruned}-type l -exec sh -c ${shellQuote(mend)} sh {} +`;
}
