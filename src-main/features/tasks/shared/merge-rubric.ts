// Merges a rubric item by item. It works on the text, since that may be half typed, and its comments have to survive.
import { isMap, isSeq } from 'yaml';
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
import { editYaml } from '../../../lib/yaml-edit';
import { parseRubric } from '../../grading/shared/rubric-text';

const PLACE = 'the rubric';
/** Items share the names of their fields, so it takes this much overlap to be one item under another id. */
const RENAMED_OVERLAP = 0.9;

interface RubricParts {
  /** Everything before the first item. */
  head: string;
  items: string[];
  /** What stands before each item's dash. Undefined while there are no items. */
  indent?: string;
}

/** Undefined unless the text ends in a list named `items`, with a dash before each. */
function splitRubric(text: string): RubricParts | undefined {
  const whole = text.replace(/^("?items"?:) *\[ *\]/m, '$1').trimEnd();
  const opening = /^"?items"?:[ \t]*(?:#.*)?$(?:\n[ \t]*(?:#.*)?$)*/m.exec(whole);
  if (!opening) return undefined;
  const head = whole.slice(0, opening.index + opening[0].length);
  const rest = whole.slice(head.length + 1);
  if (rest === '') return { head, items: [] };
  const indent = /^ *(?=-(\s|$))/.exec(rest)?.[0];
  if (indent === undefined || /^[\w"']+:/m.test(rest)) return undefined;
  return { head, indent, items: rest.split(new RegExp(`\\n(?=${indent}-(?:\\s|$))`)) };
}

/** Lays the list out as the form does, if the YAML can be read. */
function toBlockStyle(text: string): string {
  if (parseRubric(text).raw === undefined) return text;
  return editYaml(text, (document) => {
    for (const node of [document.contents, document.get('items')]) if (isMap(node) || isSeq(node)) node.flow = false;
  });
}

function splitVersions(versions: Versions<string>): Versions<RubricParts> | undefined {
  const { base, mine, theirs } = mapVersions(versions, splitRubric);
  if (!base || !mine || !theirs) return undefined;
  const indents = new Set([base, mine, theirs].flatMap(({ indent }) => indent ?? []));
  return indents.size > 1 ? undefined : { base, mine, theirs };
}

const readId = (item: string): string | undefined => /(?:^[\s-]*|[{,]\s*)"?id"?: *["']?([^\s"',}]+)/m.exec(item)?.[1];

function compareItems(before: string, after: string): number {
  const overlap = measureOverlap(before, after);
  if (readId(before) === readId(after)) return 1 + overlap;
  // An item that was renamed and nothing else differs in one line.
  const dropId = (item: string): string => item.replace(readId(item) ?? '', '');
  return measureOverlap(dropId(before), dropId(after)) >= RENAMED_OVERLAP ? overlap : 0;
}

function mergeItem(item: Versions<string | undefined>, settle: Settle): string | undefined {
  const { base = '', mine, theirs } = item;
  const place = `item ${readId(base) ?? 'without an id'}`;
  // The lines of two items that merely look alike must not be mixed.
  if (mine === undefined || theirs === undefined || readId(mine) !== readId(theirs))
    return mergeWhole(place, item, settle, (text) => text ?? null);
  return mergeText(place, { base, mine, theirs }, settle);
}

export function mergeRubric(versions: Versions<string>, settle: Settle): string {
  const changed = findChangedSide(versions);
  if (changed) return versions[changed];
  const parts = splitVersions(versions) ?? splitVersions(mapVersions(versions, toBlockStyle));
  if (!parts) return mergeText(PLACE, versions, settle);
  const heads = mapVersions(parts, ({ head }) => head);
  const lists = mapVersions(parts, ({ items }) => items);
  const head = mergeText(PLACE, heads, settle);
  const items = mergeList(lists, compareItems, (item) => mergeItem(item, settle));
  return `${items.length > 0 ? [head, ...items].join('\n') : head.replace(/^"?items"?:/m, '$& []')}\n`;
}
