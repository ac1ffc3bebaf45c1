// What the rubric's drafter is shown at first, within a token budget. It has tools for the rest.
import { createTwoFilesPatch } from 'diff';
import { groupBy } from '../../../lib/collections';
import { baseName, foldersAbove, parentPath, relativeToRoot, withRelativePaths } from '../../../lib/paths';
import { count, listSome, oneLine } from '../../../lib/words';
import { diffFolders } from '../../../platform/folders/folder';
import type { FileChange } from '../../../platform/folders/shared/views';
import { estimateTokens, splitText } from '../../../platform/llm/tokens';
import { findProgram } from '../../../platform/sandbox/toolchains';
import { maskSecrets } from '../../../platform/secrets/secrets';
import type { EvidencePath, EvidenceStore } from '../../grading/judge/evidence-store';
import { fenceText } from '../../grading/judge/layout';
import { type Session, turnEntries } from '../../sessions/shared/session';
import { renderInstruction } from '../../tasks/shared/instruction';
import { type Task, taskPart } from '../../tasks/task';
import { createPathFinder, findMentions } from '../mentions';
import { listEarlierRequests, listLaterRequests } from './conversation';

interface Block {
  title: string;
  text: string;
}

/** A block with less room than this says too little to be worth its title. */
const MIN_BLOCK_TOKENS = 150;
const MAX_FILES = 8;
const MAX_LISTED_FILES = 80;
const DIFF_EDITS = 5000;
const CUT_SHORT = '\n[The rest is not shown.]';
/** Files that say how a project is built, tested and worked on. */
const PROJECT_FILE = /^(?:AGENTS\.md|CLAUDE\.md|package\.json|pyproject\.toml|go\.mod|Cargo\.toml|Makefile)$/;
const GENERATED_FILE = /(?:\.lockb?|-lock\.(?:json|yaml)|^go\.sum|\.min\.js|\.map|\.snap)$/;
const USUAL_PROGRAMS =
  'bash git jq make gcc python3 pytest uv node npm pnpm yarn bun deno go cargo java ruby Rscript'.split(' ');

/** Shares the budget evenly, and gives what short blocks leave over to the long ones. The last blocks go first. */
async function fitBlocks(blocks: Block[], budget: number): Promise<string[]> {
  const kept = blocks.slice(0, Math.max(1, Math.floor(budget / MIN_BLOCK_TOKENS)));
  // Masked first, since half a secret would no longer be recognised.
  const masked = await Promise.all(kept.map(async ({ title, text }) => ({ title, text: await maskSecrets(text) })));
  let room = budget;
  for (const [done, block] of masked.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = room / (masked.length - done) - estimateTokens(fenceText(block.title, CUT_SHORT));
    if (estimateTokens(block.text) > share) block.text = `${splitText(block.text, Math.max(share, 10))[0]}${CUT_SHORT}`;
    room -= estimateTokens(fenceText(block.title, block.text));
  }
  const unshown = blocks.slice(kept.length).map(({ title }) => title);
  return [
    ...masked.map(({ title, text }) => fenceText(title, text)),
    ...(unshown.length > 0 ? [`No room for: ${listSome(unshown, 3)}.`] : []),
  ];
}

async function readText(store: EvidenceStore, place: EvidencePath): Promise<string> {
  const file = await store.open(place);
  if ('unreadable' in file) return `[It ${file.unreadable}.]`;
  return 'text' in file ? file.text : '';
}

/** Those that the instruction names, the project's own guides, and those that the recorded agent changed or read. */
function listRelevantFiles(task: Task, changes: FileChange[], session?: Session): string[] {
  const workspace = taskPart(task, 'workspace');
  const mentions = findMentions(renderInstruction(task.text), createPathFinder(workspace));
  const named = mentions.flatMap(({ paths }) => (paths.length <= 2 ? paths : []));
  const changed = changes.map(({ path }) => path);
  const turn = session && task.provenance.cut ? turnEntries(session, task.provenance.cut.request) : [];
  const read = turn
    .flatMap(({ tool }) => tool?.paths ?? [])
    .flatMap((path) => relativeToRoot(session?.root ?? '', path) ?? []);
  const folders = new Set(['', ...changed.flatMap(foldersAbove)]);
  const guides = [...workspace.entries.keys()].filter(
    (path) => PROJECT_FILE.test(baseName(path)) && folders.has(parentPath(path)),
  );
  return [...new Set([...named, ...guides, ...changed, ...read])].filter(
    (path) => workspace.entries.get(path)?.kind === 'file' && !GENERATED_FILE.test(baseName(path)),
  );
}

/** Every path of a small folder. Of a large one, the top two levels. */
function outlineFolder(paths: string[]): string {
  if (paths.length <= MAX_LISTED_FILES) return paths.join('\n');
  const groups = groupBy(paths, (path) => parentPath(path).split('/').slice(0, 2).join('/'));
  return [...groups]
    .sort(([a], [b]) => Number(a.startsWith('.')) - Number(b.startsWith('.')))
    .map(([folder, files]) => (folder ? `${folder}/ (${count(files.length, 'file')})` : listSome(files, 30)))
    .join('\n');
}

function describePrograms({ text, provenance }: Task): string {
  const called = (provenance.original?.commands ?? []).flatMap(
    (line) => line.match(/(?<=^|&& |\| )[a-z][\w.+-]*/g) ?? [],
  );
  const found = [...new Set([...USUAL_PROGRAMS, ...called])].filter((name) => findProgram(name));
  return [
    `On the PATH: ${found.join(', ')}`,
    `Not on the PATH: ${USUAL_PROGRAMS.filter((name) => !found.includes(name)).join(', ') || 'none of the usual ones'}`,
    `Set-up command: ${text.setup?.command || 'none, so the project’s dependencies are not installed'}`,
  ].join('\n');
}

function describeWorkspace(task: Task, relevant: string[]): Block[] {
  const { files, original } = task.provenance;
  const doubtful = [
    ...files.filter((file) => file.doubtful).map(({ path }) => path),
    ...(original?.doubtful ?? []).map((path) => `${path} (in the recorded delivery)`),
  ].sort((a, b) => Number(relevant.includes(b)) - Number(relevant.includes(a)));
  const outline = (part: 'workspace' | 'attachments' | 'checks'): string =>
    outlineFolder([...taskPart(task, part).entries.keys()]);
  return [
    { title: 'programs for checks', text: describePrograms(task) },
    { title: 'doubtful files', text: listSome(doubtful, 40) || 'None.' },
    { title: 'files of the workspace', text: outline('workspace') },
    { title: 'more files that may matter', text: listSome(relevant.slice(MAX_FILES), 30) },
    { title: 'attachments', text: outline('attachments') },
    { title: 'hidden files that the task has already', text: outline('checks') },
  ];
}

function describeRecordedWork({ provenance: { original, session } }: Task, changes: FileChange[]): Block[] {
  if (!original) return [{ title: 'recorded delivery', text: 'There is none. `delivery` is the untouched workspace.' }];
  const commands = (original.commands ?? []).map((line) => `$ ${withRelativePaths(line, session?.root ?? '')}`);
  return [
    {
      title: 'files that the recorded agent changed',
      text: changes.map(({ path, change }) => `${change} ${path}`).join('\n') || 'None.',
    },
    { title: 'commands that the recorded agent ran', text: [...new Set(commands)].join('\n') || 'None is recorded.' },
    { title: 'the recorded agent’s closing message', text: original.message ?? '' },
  ];
}

async function diffFile(store: EvidenceStore, path: string): Promise<Block> {
  const before = await readText(store, { in: 'before', path });
  const after = await readText(store, { in: 'delivery', path });
  const patch = createTwoFilesPatch(path, path, before, after, '', '', { maxEditLength: DIFF_EDITS });
  const text = patch?.replace(/^[^]*?(?=^@@)/m, '') ?? 'It changed too much to show.';
  return { title: `the recorded agent’s change to ${oneLine(path, 200)}`, text };
}

export async function buildMaterial(
  task: Task,
  session: Session | undefined,
  store: EvidenceStore,
  tokens: number,
): Promise<string[]> {
  const { original } = task.parts;
  const changes = original ? diffFolders(taskPart(task, 'workspace'), original) : [];
  const relevant = listRelevantFiles(task, changes, session);
  const doubtful = new Set(task.provenance.files.flatMap((file) => (file.doubtful ? file.path : [])));
  const files = relevant.slice(0, MAX_FILES).map(async (path) => ({
    title: `${doubtful.has(path) ? 'doubtful ' : ''}workspace file ${oneLine(path, 200)}`,
    text: await readText(store, { in: 'before', path }),
  }));
  const diffs = changes
    .filter(({ path }) => !GENERATED_FILE.test(baseName(path)))
    .slice(0, MAX_FILES)
    .map(({ path }) => diffFile(store, path));
  const earlier = listEarlierRequests(task, session).map(({ request, text }) => ({
    title: `request ${request}`,
    text,
  }));
  const later = listLaterRequests(task, session).map(({ request, text }) => ({
    title: `later request ${request}, from the user`,
    text,
  }));
  // Each has its share of the budget, and what it does not use goes to those after it.
  const sections: [share: number, blocks: Block[]][] = [
    [0.14, earlier],
    [0.1, describeWorkspace(task, relevant)],
    [0.12, describeRecordedWork(task, changes)],
    [0.14, later],
    [0.25, await Promise.all(diffs)],
    [0.25, await Promise.all(files)],
  ];
  const shown: string[] = [];
  let room = 0;
  for (const [share, blocks] of sections) {
    room += share * tokens;
    const fitted = await fitBlocks(
      blocks.filter(({ text }) => text.trim()),
      room,
    );
    room -= estimateTokens(fitted.join('\n\n'));
    shown.push(...fitted);
  }
  return shown;
}
