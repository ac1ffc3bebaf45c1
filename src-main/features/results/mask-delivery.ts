// Checks see a delivery as the agent left it. The stored copy, which LLM judges see too, has the agent's keys masked.
import zlib from 'node:zlib';
import { LIMITS } from '../../lib/limits';
import { warningAbout } from '../../lib/words';
import {
  type Content,
  type Folder,
  isLarge,
  listNewFiles,
  readContentBlocks,
  toContent,
} from '../../platform/folders/folder';
import { KEY_MASK, type KeyMasker } from '../../platform/secrets/key-masker';
import type { Item } from '../grading/shared/rubric';
import type { GradedItem } from '../grading/shared/verdict';
import type { LoggedDelivery } from './store';

const THE_KEYS = "agent's keys";

function tryInflate(object: Buffer): Buffer {
  try {
    return zlib.inflateSync(object, { maxOutputLength: LIMITS.storedFileBytes });
  } catch {
    return object;
  }
}

function containsKey(content: Content, keys: KeyMasker): boolean {
  const overlap = Math.max(...keys.values.map((key) => Buffer.byteLength(key)));
  let tail: Buffer = Buffer.alloc(0);
  for (const block of readContentBlocks(content)) {
    if (keys.hasKey(Buffer.concat([tail, block]))) return true;
    tail = block.subarray(-overlap);
  }
  return false;
}

/** A copy of the delivered files that holds no key. */
export function maskDeliveredFiles(
  delivered: Folder,
  workspace: Folder,
  keys: KeyMasker,
): { files: Folder; warnings: string[] } {
  if (keys.values.length === 0) return { files: delivered, warnings: [] };
  const isSafe = (text: string): boolean => keys.mask(text) === text;
  const files = {
    ...delivered,
    entries: new Map(delivered.entries),
    emptyFolders: delivered.emptyFolders.filter(isSafe),
    leftOut: delivered.leftOut.filter(isSafe),
  };
  const dropped = [...files.entries].flatMap(([name, entry]) =>
    isSafe(entry.kind === 'link' ? `${name} ${entry.target}` : name) ? [] : name,
  );
  const masked: string[] = [];
  for (const [name, content] of listNewFiles(files, workspace)) {
    const entry = files.entries.get(name);
    if (entry?.kind !== 'file' || dropped.includes(name) || !containsKey(content, keys)) continue;
    (isLarge(content) ? dropped : masked).push(name);
    if (!isLarge(content)) files.entries.set(name, { ...entry, content: toContent(keys.maskBytes(content.read())) });
  }
  for (const name of dropped) files.entries.delete(name);

  const droppedNames = dropped.map((name) => keys.mask(name));
  const warnings = [
    ...warningAbout(`These were not kept, because they hold one of the ${THE_KEYS}`, droppedNames),
    ...warningAbout(`The ${THE_KEYS} were masked in`, masked),
  ];
  // A key in a commit could be masked only by rewriting history.
  if (
    files.git &&
    listNewFiles(files.git, workspace.git).some(([, content]) => keys.hasKey(tryInflate(content.read())))
  ) {
    files.git = undefined;
    warnings.push(`The delivery's .git was not kept, because it holds one of the ${THE_KEYS}.`);
  }
  return { files, warnings };
}

export function maskGradedItem(item: GradedItem, keys: KeyMasker): GradedItem {
  return { ...item, evidence: keys.maskQuote(item.evidence), ...(item.file && { file: keys.mask(item.file) }) };
}

/** Whether masking the stored delivery may have decided this verdict. */
export function mayDependOnMask({ check, when }: Item, { file }: GradedItem, stored: LoggedDelivery): boolean {
  return [when, check].some((part) => {
    if (!part || part.kind === 'judge' || part.kind === 'person') return false;
    if ('in' in part && part.in) return String(stored[part.in]).includes(KEY_MASK);
    if (!stored.warnings.some((warning) => warning.includes(THE_KEYS))) return false;
    const entry = file === undefined ? undefined : stored.files.entries.get(file);
    return entry?.kind !== 'file' || (!isLarge(entry.content) && entry.content.read().includes(KEY_MASK));
  });
}

/** For regrading a stored delivery: a failure that masking may have caused becomes `ungraded`. */
export function ungradeMaskedFailures(graded: GradedItem[], items: Item[], stored: LoggedDelivery): GradedItem[] {
  return graded.map((found) => {
    const item = items.find(({ id }) => id === found.id);
    const isMiss = found.verdict === 'fail' || found.verdict === 'not-applicable';
    if (!item || !isMiss || found.reviewable || !mayDependOnMask(item, found, stored)) return found;
    const evidence = `The check may have failed only because keys are masked in what was kept. ${found.evidence}`;
    return { ...found, verdict: 'ungraded', evidence };
  });
}
