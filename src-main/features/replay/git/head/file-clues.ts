// Collects what the log shows of files, as clues that can be tested against any commit.
import { isWorkspacePath } from '../../../../lib/paths';
import type { FolderEntry } from '../../../../platform/folders/folder';
import type { ChangeEvent, FileEdit, SeenContent } from '../../../sessions/shared/events';
import { applyEdit } from '../../content/edits';
import { entryText } from '../../content/file-body';
import { isWholeFile, matchesEntry } from '../../estimate/estimate';
import type { CausedEvent } from '../../evidence/merge-sessions';
import type { PathIndex } from '../../evidence/path-index';
import type { StepCause } from '../../evidence/steps';
import type { ParsedCommand } from '../../shell/command-steps';
import { isLiteral, isSure, knownText } from '../../shell/effects';

/** The paths go on git's command line, and a few hundred files tell commits apart as well as thousands do. */
const MAX_PATHS = 250;

/** An observation of a file. */
export interface VersionClue {
  path: string;
  cause: StepCause;
  /** Null stands for a commit that lacks the file. */
  fits(entry: FolderEntry | null): boolean;
}

/** A change by the session, which a later commit may hold. */
export interface WorkClue {
  path: string;
  cause: StepCause;
  /** The text that it put into a file that held `before`. */
  added(before: string): string;
}

export interface FileClues {
  paths: string[];
  versions: VersionClue[];
  work: WorkClue[];
  /** When each stretch of work that the log lacks ended. */
  gaps: number[];
}

function addedText(edit: FileEdit): string {
  if (edit.form === 'replace') return edit.replacements.map((replacement) => replacement.new).join('\n');
  return edit.hunks.flatMap(({ lines }) => lines.flatMap((line) => (line[0] === '+' ? line.slice(1) : []))).join('');
}

/** Keeps each turn's first observation of a file and its last change, which bounds the work on a long session. */
class ClueCollector {
  readonly paths = new Set<string>();
  readonly versions = new Map<string, VersionClue>();
  readonly work = new Map<string, WorkClue>();
  private readonly firstChanged = new Map<string, number>();

  /** An `undated` log has no other clues to its commits, so each of its changes counts. */
  constructor(
    private readonly pathIndex: PathIndex,
    private readonly undated: boolean,
  ) {}

  see(recorded: string, cause: StepCause, seen: SeenContent): void {
    if (seen.form !== 'present')
      this.addVersion(recorded, cause, isWholeFile(seen), (entry) => matchesEntry(seen, entry));
  }

  /** A part of a file that the session has changed could fit a commit only by chance. */
  addVersion(recorded: string, cause: StepCause, whole: boolean, fits: VersionClue['fits']): void {
    const path = this.trackPath(recorded);
    const key = `${cause.request} ${whole} ${path}`;
    if (path === undefined || this.versions.has(key)) return;
    if (whole || (this.firstChanged.get(path) ?? Infinity) >= cause.end) this.versions.set(key, { path, cause, fits });
  }

  addWork(recorded: string, cause: StepCause, added: WorkClue['added']): void {
    const path = this.trackPath(recorded);
    if (path === undefined) return;
    this.firstChanged.set(path, Math.min(cause.end, this.firstChanged.get(path) ?? Infinity));
    this.work.set(`${this.undated ? cause.end : cause.request} ${path}`, { path, cause, added });
  }

  addChange(event: ChangeEvent, cause: StepCause): void {
    if (event.kind === 'delete' && this.undated) this.addVersion(event.path, cause, false, (entry) => entry !== null);
    if (event.kind === 'write' && this.undated)
      this.addVersion(event.path, cause, false, (entry) => entryText(entry) !== event.text);
    if (event.kind === 'write') this.addWork(event.path, cause, () => event.text);
    if (event.kind !== 'edit') return;
    this.addVersion(event.path, cause, false, (entry) => {
      const text = entryText(entry);
      return text !== undefined && applyEdit(text, event.edit) !== undefined;
    });
    this.addWork(event.path, cause, () => addedText(event.edit));
  }

  addCommand({ effects, cause }: ParsedCommand): void {
    for (const effect of effects.filter(isSure)) {
      if (effect.kind === 'see' && effect.seen) this.see(effect.path, cause, effect.seen);
      else if (effect.kind === 'write') this.addWork(effect.path, cause, () => knownText(effect.pieces) ?? '');
      else if (effect.kind === 'rewrite') this.addWork(effect.path, cause, (before) => effect.apply(before));
      else if (effect.kind === 'git' && effect.verb === 'diff' && effect.args.every(isDiffAgainstHead)) {
        for (const [, path, id = ''] of effect.output?.matchAll(/^diff --git a\/(.+) b\/\1\nindex (\w+)\.\./gm) ?? []) {
          const fits = (entry: FolderEntry | null): boolean =>
            entry?.kind === 'file' && !!entry.content.oid?.startsWith(id);
          this.addVersion(`${this.pathIndex.root}/${path}`, cause, true, fits);
        }
      }
    }
  }

  /** The project path, if it is or can still become one of those that are compared. */
  private trackPath(recorded: string): string | undefined {
    const path = this.pathIndex.nameFor(recorded);
    if (this.paths.has(path)) return path;
    if (this.paths.size >= MAX_PATHS || !isLiteral(path) || !isWorkspacePath(path)) return undefined;
    this.paths.add(path);
    return path;
  }
}

const isDiffAgainstHead = (arg: string): boolean => /^(HEAD|--|--cached|--staged|--no-color)$/.test(arg);

export function collectFileClues(
  pathIndex: PathIndex,
  events: CausedEvent[],
  commands: ParsedCommand[],
  undated: boolean,
): FileClues {
  const collector = new ClueCollector(pathIndex, undated);
  for (const { event, cause } of events) {
    if (event.kind === 'observation') collector.see(event.path, cause, event.seen);
    else if (event.kind === 'write' || event.kind === 'edit' || event.kind === 'delete')
      collector.addChange(event, cause);
  }
  for (const command of commands) collector.addCommand(command);
  const ended = ({ cause }: { cause: StepCause }): boolean => cause.end < Infinity;
  const { paths, versions, work } = collector;
  const gaps = events.flatMap(({ event }) => (event.kind === 'barrier' && event.gap ? event.end : []));
  return {
    paths: [...paths],
    versions: [...versions.values()].filter(ended),
    work: [...work.values()].filter(ended),
    gaps,
  };
}
