// Finds the scripts that write git-ignored sources, without which a project's other sources do not load.
import ignore from 'ignore';
import { baseName, parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import { listCalls, quoteWord } from './calls';
import { asStep } from './install-steps';
import { joinPath, readScripts, readText, relativePath } from './manifests';
import type { Package } from './packages';

const GENERATOR = /(^|[:_-])(generate|gen|codegen)($|[:_-])/;
const SOURCE = /\.[cm]?[jt]sx?$/;
const IMPORT = /(?:\bfrom|^import|= require\()\s*['"]([.@~#][^'"]+)['"]/gm;
/** An entry of `paths` in tsconfig.json, which may hold comments and so is no JSON. */
const ALIAS = /"([^"*]+)\*"\s*:\s*\[\s*"([^"*]*)\*"/g;
const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.json', '/index.ts', '/index.js'];

function listMissingImports(files: Folder, folder: string): string[] {
  const ignored = [...new Set(['', folder])].map(
    (at) => [at, ignore({ allowRelativePaths: true }).add(readText(files, joinPath(at, '.gitignore')))] as const,
  );
  const isIgnored = (name: string): boolean => ignored.some(([at, rules]) => rules.ignores(relativePath(at, name)));
  const aliases = [...readText(files, joinPath(folder, 'tsconfig.json')).matchAll(ALIAS)];
  const resolve = (file: string, to: string): string[] => {
    if (to.startsWith('.')) return [joinPath(parentPath(file), to)];
    return aliases.flatMap(([, alias = '', place = '']) =>
      to.startsWith(alias) ? joinPath(folder, place + to.slice(alias.length)) : [],
    );
  };
  const imported = [...files.entries.keys()]
    .filter((file) => SOURCE.test(file))
    .flatMap((file) => [...readText(files, file).matchAll(IMPORT)].flatMap(([, to = '']) => resolve(file, to)));
  return [...new Set(imported.map((name) => name.replace(SOURCE, '')))].filter((name) => {
    const candidates = ENDINGS.map((ending) => name + ending);
    return name !== '' && !candidates.some((file) => files.entries.has(file)) && candidates.some(isIgnored);
  });
}

export function generateSources(files: Folder, { folder, language, manager }: Package): string[] {
  const scripts = language === 'js' ? [...readScripts(files, folder)].filter(([name]) => GENERATOR.test(name)) : [];
  const missing = scripts.length > 0 ? listMissingImports(files, folder) : [];
  const names = missing.map((name) => baseName(name.replace(/\/index$/, '')));
  return scripts.flatMap(([name, script]) => {
    const words = listCalls(files, script, folder).flatMap((call) => call.args.map((at) => joinPath(call.folder, at)));
    const text = [script, ...words.map((file) => readText(files, file))].join('\n');
    if (!names.some((one) => text.includes(one))) return [];
    // A generator may need a release build. Tests that need its output then fail by themselves, and others still run.
    return [`{ ${asStep(folder, `${manager} run ${quoteWord(name)}`)} || true; }`];
  });
}
