// No folder may import a sibling folder that imports it back, directly or through other siblings.
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { fromRoot, resolveImport, ROOT } from './imports.js';
import { isRouterType } from './layers.js';

/** The two sibling folders that an import crosses between. A file and its own sub-folders may use each other. */
function crossedFolders(from, to) {
  const source = from.split('/');
  const target = to.split('/');
  const depth = source.findIndex((name, index) => name !== target[index]);
  if (depth < 1 || depth >= source.length - 1 || depth >= target.length - 1) return undefined;
  return [source, target].map((names) => names.slice(0, depth + 1).join('/'));
}

/** For each folder, the sibling folders that it imports. */
function readFolderGraph() {
  const graph = new Map();
  for (const top of ['src-main', 'src-renderer']) {
    for (const name of fs.readdirSync(path.join(ROOT, top), { recursive: true })) {
      if (!/\.tsx?$/.test(name)) continue;
      const from = fromRoot(path.join(top, name));
      for (const { fileName } of ts.preProcessFile(fs.readFileSync(path.join(ROOT, from), 'utf8')).importedFiles) {
        const to = resolveImport(from, fileName);
        const [source, target] = crossedFolders(from, to) ?? [];
        if (source && !isRouterType(from, to)) graph.set(source, new Set(graph.get(source)).add(target));
      }
    }
  }
  return graph;
}

let graph;

export function findFolderCycle(from, to) {
  const [source, target] = crossedFolders(from, to) ?? [];
  if (!source || isRouterType(from, to)) return undefined;
  graph ??= readFolderGraph();
  const trails = new Map([[target, [source, target]]]);
  for (const [folder, trail] of trails) {
    if (folder === source) return `These folders import each other: ${trail.join(' → ')}.`;
    for (const next of graph.get(folder) ?? []) if (!trails.has(next)) trails.set(next, [...trail, next]);
  }
  return undefined;
}
