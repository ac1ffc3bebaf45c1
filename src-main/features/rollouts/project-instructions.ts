// Each agent reads project instructions from a file of its own (AGENTS.md, CLAUDE.md…). All must get the same text.
import path from 'node:path';
import { decodeText } from '../../lib/node/text';
import { baseName, parentPath } from '../../lib/paths';
import { type Folder, type FolderEntry, followLinks, isLarge, toFileEntry } from '../../platform/folders/folder';
import { canAddFile } from '../tasks/repair';

const NAMES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];
/** These are read by one agent only, so their text goes to the others too. */
const EXTRA_NAMES = ['.claude/CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.override.md', '.github/copilot-instructions.md'];
/** A line that only imports another of these files, whose text the merged file has anyway. */
const IMPORT = /^@(\.{1,2}\/)?(AGENTS|CLAUDE|GEMINI)\.md[ \t]*\r?$/gm;

/** The files to add or replace, so that in each folder with instructions every agent's file has all of them. */
export function mergeProjectInstructions(workspace: Folder): Map<string, FolderEntry> {
  const { entries } = workspace;
  const read = (name: string): string | undefined => {
    const entry = entries.get(followLinks(entries, name) ?? '');
    return entry?.kind === 'file' && !isLarge(entry.content) ? decodeText(entry.content.read()) : undefined;
  };
  const folders = [...entries.keys()]
    .map((name) => name.replace(/(^|\/)(\.claude\/CLAUDE|\.github\/copilot-instructions)\.md$/, '$1CLAUDE.md'))
    .filter((name) => [...NAMES, ...EXTRA_NAMES].includes(baseName(name)))
    .map(parentPath);

  const files = new Map<string, FolderEntry>();
  for (const folder of new Set(folders)) {
    const within = (name: string): string => path.posix.join(folder, name);
    const texts = [...NAMES, ...EXTRA_NAMES].flatMap((name) => read(within(name)) ?? []);
    const parts = [...new Set(texts.map((text) => text.replace(IMPORT, '').trim()))].filter(Boolean);
    if (parts.length === 0) continue;
    const merged = parts.join('\n\n');
    // Codex reads an override in place of AGENTS.md.
    const targets = [...NAMES, 'AGENTS.override.md']
      .map(within)
      .filter((name, at) => at < NAMES.length || entries.has(name));
    for (const name of targets) {
      if (read(name)?.trim() !== merged && canAddFile(workspace, name)) files.set(name, toFileEntry(`${merged}\n`));
    }
  }
  return files;
}
