// Expands fixtures/judge/near-misses into cases for `cutpoint model eval`. The README beside them has the format.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { inRoot } from './run.js';

const FOLDER = inRoot('fixtures/judge/near-misses');
export const VARIANTS = ['a', 'b'];

export function readProjects() {
  return fs.readdirSync(FOLDER).map((file) => ({
    name: path.basename(file, '.yaml'),
    ...parse(fs.readFileSync(path.join(FOLDER, file), 'utf8')),
  }));
}

/** One side of the changed files: the lines with no sign, and those with this one. */
function takeSide(changed, sign) {
  const keep = (line) => {
    if (line.startsWith(sign)) return line.slice(1);
    return /^[+-]/.test(line) ? [] : line;
  };
  return Object.fromEntries(
    Object.entries(changed).map(([file, text]) => [file, text.split('\n').flatMap(keep).join('\n')]),
  );
}

/** The right change, with the faults of the items that fail in this variant. */
export function buildDelivery({ changed, added, items }, variant) {
  const files = { ...takeSide(changed, '+'), ...added };
  for (const { id, fault } of items.filter(({ fails }) => fails === variant)) {
    const [file, ...edits] = fault;
    for (let at = 0; at < edits.length; at += 2) {
      const pieces = files[file].split(edits[at]);
      if (pieces.length !== 2) throw new Error(`The fault of ${id} fits ${pieces.length - 1} places in ${file}.`);
      files[file] = pieces.join(edits[at + 1]);
    }
  }
  return files;
}

function buildCase(project, variant) {
  const { instruction, message, changed, items } = project;
  return {
    instruction,
    workspace: takeSide(changed, '-'),
    delivery: buildDelivery(project, variant),
    message,
    items: items.map(({ id, text, fails }) => ({
      id,
      text,
      source: 'norm',
      dimension: 'correctness',
      answer: fails === variant ? 'fail' : 'pass',
      tempting: fails === variant,
    })),
  };
}

/** Returns the paths of the cases. */
export function writeCases(folder) {
  fs.mkdirSync(folder, { recursive: true });
  return readProjects().flatMap((project) =>
    VARIANTS.map((variant) => {
      const file = path.join(folder, `${project.name}-${variant}.yaml`);
      fs.writeFileSync(file, JSON.stringify(buildCase(project, variant)));
      return file;
    }),
  );
}
