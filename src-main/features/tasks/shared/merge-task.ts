// Merges the text of a task that two editors, such as the window and a command, changed at once.
import { measureOverlap } from '../../../lib/align';
import {
  findChangedSide,
  mapVersions,
  mergeList,
  mergeText,
  mergeWhole,
  type Settle,
  type Versions,
} from '../../../lib/merge';
import { withCitation } from './instruction';
import { mergeRubric } from './merge-rubric';
import type { BackgroundStatement, TaskText } from './task';

/** With less overlap, only its place says which statement was reworded. */
const REWORDED_OVERLAP = 0.4;
const BY_PLACE = 0.01;

/** Any statement may be the rewording of any other that stood in its place. */
export function compareStatements(before: BackgroundStatement, after: BackgroundStatement): number {
  const overlap = measureOverlap(before.text, after.text);
  return overlap >= REWORDED_OVERLAP ? overlap : BY_PLACE;
}

/** Keeps what either side added, and drops what either removed. */
function mergeSet<T>(versions: Versions<T[]>): T[] {
  const changed = findChangedSide(versions);
  if (changed) return versions[changed];
  const { base, mine, theirs } = versions;
  const isKept = (item: T): boolean => !base.includes(item) || (mine.includes(item) && theirs.includes(item));
  return [...new Set([...mine, ...theirs])].filter(isKept);
}

function mergeSetup(versions: Versions<TaskText['setup']>, settle: Settle): TaskText['setup'] {
  if (!versions.mine && !versions.theirs) return undefined;
  const commands = mapVersions(versions, (setup) => setup?.command ?? '');
  const hosts = mapVersions(versions, (setup) => setup?.hosts ?? []);
  return { command: mergeText('the set-up command', commands, settle), hosts: mergeSet(hosts) };
}

export function mergeTaskText(versions: Versions<TaskText>, settle: Settle): TaskText {
  const field = <Name extends keyof TaskText>(name: Name): Versions<TaskText[Name]> =>
    mapVersions(versions, (text) => text[name]);
  return {
    background: mergeList(field('background'), compareStatements, (statement) =>
      mergeWhole('the Background', statement, settle, (side) => (side ? withCitation(side) : null)),
    ),
    inReplyTo: mergeText('“In reply to”', field('inReplyTo'), settle),
    request: mergeText('the request', field('request'), settle),
    requirements: mergeText('the requirements', field('requirements'), settle),
    environment: mergeText('the environment', field('environment'), settle),
    title: mergeText('the title', field('title'), settle),
    stages: mergeSet(field('stages')),
    limits: mergeWhole('the time limit', field('limits'), settle, ({ minutes }) =>
      minutes ? `${minutes} minutes` : null,
    ),
    setup: mergeSetup(field('setup'), settle),
    rubric: mergeRubric(field('rubric'), settle),
  };
}
