// Finds the files that a source file imports, for the rules that keep the folders in order.
import fs from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');

const ENDINGS = ['', '.ts', '.tsx', '/index.ts', '/index.tsx'];

/** A path from the repository's root, with forward slashes. */
export const fromRoot = (file) => path.relative(ROOT, path.resolve(ROOT, file)).replaceAll(path.sep, '/');

/** The file that a relative specifier names, from the root. A package's name is returned as it is. */
export function resolveImport(importer, specifier) {
  if (!specifier.startsWith('.')) return specifier;
  const stem = path.posix.join(path.posix.dirname(importer), specifier.replace(/\?.*/, ''));
  const isFile = (file) => fs.statSync(path.join(ROOT, file), { throwIfNoEntry: false })?.isFile();
  return ENDINGS.map((ending) => path.posix.normalize(stem + ending)).find(isFile) ?? stem;
}

/** An ESLint rule that reports what `findProblem` says of each import: static, lazy, re-exported or of a type. */
export function importRule(findProblem) {
  return {
    create(context) {
      const from = fromRoot(context.filename);
      const visit = (node) => {
        if (typeof node.source?.value !== 'string') return;
        const message = findProblem(from, resolveImport(from, node.source.value), {
          isType: node.importKind === 'type' || node.exportKind === 'type',
          isLazy: node.type === 'ImportExpression',
        });
        if (message) context.report({ node: node.source, message });
      };
      return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': visit };
    },
  };
}
