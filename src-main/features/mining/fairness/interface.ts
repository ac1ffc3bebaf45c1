// The declarations that the recorded work added or changed, which of them a test uses, and how they are stated.
import { groupBy } from '../../../lib/collections';
import { baseName, parentPath } from '../../../lib/paths';
import { escapeRegExp } from '../../../lib/words';
import { fenceCode } from '../../authoring/referents/quotes';
import type { ChangedFile } from '../source/changed-file';
import {
  type Declaration,
  findOwnerName,
  listDeclarations,
  readModuleComment,
  renderSignature,
} from '../source/declarations';
import { indentation, lineRange, parseSource } from '../source/source-file';
import { isImport, listAddedLines, type TestPart } from '../source/test-cases';

export interface ChangedDeclaration extends Declaration {
  /** False if the workspace has it with another signature. */
  isNew: boolean;
}

const CONSTRUCTOR = /^(?:constructor|__init__|new)$/;

/** Go does not care which file of a package a name is in. */
function identify(declaration: Declaration): string {
  const { path, language } = declaration.file;
  const owner = declaration.isMember ? findOwnerName(declaration) : '';
  return [language === 'go' ? parentPath(path) : path, owner, declaration.name].join(' ');
}

function readSignature({ file, block, signatureEnd }: Declaration): string {
  const code = file.code.slice(block.header, signatureEnd).join('');
  // A constant that only has another value is the same to a test.
  return code.replace(/^([^(]*)=(?! *(?:async )?\().*/, '$1').replace(/[\s,]/g, '');
}

export function listChangedDeclarations(code: ChangedFile[]): ChangedDeclaration[] {
  const old = code.flatMap(({ path, before }) => listDeclarations(parseSource(path, before)));
  const oldByName = groupBy(old, identify);
  return code.flatMap(listDeclarations).flatMap((declaration) => {
    const earlier = oldByName.get(identify(declaration)) ?? [];
    const isSame = earlier.some((other) => readSignature(other) === readSignature(declaration));
    return isSame || declaration.name === '(' ? [] : Object.assign(declaration, { isNew: earlier.length === 0 });
  });
}

function usesInGo({ file }: TestPart, code: string, { name, isMember, isPrivate, file: own }: Declaration): boolean {
  const isSamePackage = parentPath(file.path) === parentPath(own.path);
  if (isPrivate && !isSamePackage) return false;
  if (isMember) {
    // A table of cases has fields of its own.
    const isOwnField =
      isPrivate && new RegExp(String.raw`^\s+${name}(?:, \w+)* +[\w[*]`, 'm').test(file.code.join('\n'));
    return !isOwnField && new RegExp(String.raw`\.${name}\b|\b${name}:(?!=)`).test(code);
  }
  const isLocal = new RegExp(String.raw`\b${name}(?:, \w+)* :=|\bvar ${name}\b|[(,] ?${name} [\w[*]`).test(code);
  const reference = isPrivate
    ? String.raw`(?<![\w.])${name}\b(?!:)`
    : String.raw`${isSamePackage ? '\\b' : '\\.'}${name}\b`;
  return !isLocal && new RegExp(reference).test(code);
}

/** Whether the new lines of a test or helper need the declaration. */
export function usesDeclaration(part: TestPart, declaration: Declaration): boolean {
  const { file } = part;
  const { isMember, name: plain } = declaration;
  if (file.language !== declaration.file.language) return false;
  const lines = listAddedLines(part);
  const name = CONSTRUCTOR.test(plain) ? (findOwnerName(declaration) ?? plain) : plain;
  if (!lines.some((at) => file.lines[at]?.includes(name))) return false;
  const code = lines.map((at) => file.code[at]).join('\n');
  if (file.language === 'go') return usesInGo(part, code, declaration);
  const word = escapeRegExp(name);
  // A mock names what it replaces in a string.
  const isMocked = file.literals.some(
    ({ text, line }) =>
      lines.includes(line) && `.${text}`.endsWith(`.${name}`) && /patch|setattr|spyOn/.test(file.code[line] ?? ''),
  );
  if (isMocked || new RegExp(String.raw`\.${word}\b`).test(code)) return true;
  if (isMember && name === plain)
    return !declaration.isPrivate && new RegExp(String.raw`(?<![\w$])${word}\s*(?::|=(?!=)|,$)`, 'm').test(code);
  const mention = new RegExp(String.raw`(?<![\w$.])${word}\b`);
  const imports = file.blocks.filter((block) => isImport({ file, block }));
  const imported = imports.flatMap(({ header, end }) => file.code.slice(header, end)).join('\n');
  const isInScope = file.language === 'rust' || mention.test(imported) || /\b(?:import|require)\b/.test(code);
  return isInScope && mention.test(code);
}

/** Adds what the declarations cannot be understood without: their types, and those types' public fields. */
export function withRelatedDeclarations(used: ChangedDeclaration[], all: ChangedDeclaration[]): ChangedDeclaration[] {
  const stated = new Set(used);
  for (const declaration of stated) {
    const { file, block, signatureEnd } = declaration;
    const words = new Set(
      file.code
        .slice(block.header, signatureEnd)
        .join(' ')
        .match(/[\w$]+/g),
    );
    for (const other of all) {
      const isType = /\b(?:type|class|interface|struct|enum)\b/.test(other.file.code[other.block.header] ?? '');
      const isField = other.signatureEnd === other.block.end || CONSTRUCTOR.test(other.name);
      const isOwnField = other.container === declaration && isField && !other.isPrivate;
      if (isOwnField || (isType && other.isNew && !other.isMember && words.has(other.name))) stated.add(other);
    }
  }
  return all.filter((declaration) => stated.has(declaration));
}

function renderDeclarations(stated: Declaration[]): string[] {
  const shown = new Set(stated.flatMap((declaration) => declaration.container ?? declaration));
  return [...shown].map((declaration) => {
    const { file, block } = declaration;
    const members = stated.filter(({ container }) => container === declaration);
    if (members.length === 0) return renderSignature(declaration, false).join('\n');
    const isWhole = stated.includes(declaration);
    const opening = isWhole
      ? renderSignature(declaration, true)
      : file.lines.slice(block.header, declaration.signatureEnd);
    const rest = isWhole ? [] : [`${file.lines[members[0]?.block.header ?? 0]?.match(/^\s*/)?.[0]}…`];
    const closing = lineRange(block.end - 1, block.end).filter((at) => indentation(file.code[at]) === 0);
    const body = members.flatMap((member) => renderSignature(member, false));
    return [...opening, ...rest, ...body, ...closing.map((at) => file.lines[at])].join('\n');
  });
}

/** The new files that a test imports, loads or starts. */
export function listNewModules(code: ChangedFile[], tests: ChangedFile[]): ChangedFile[] {
  return code.filter(({ path, before, language }) => {
    const stem = escapeRegExp(baseName(path).replace(/\.\w+$/, ''));
    const mention = new RegExp(String.raw`[/."']${stem}(?:\.\w+)?["']|(?:from|import) [\w.]*\b${stem}\b`);
    return before === '' && language !== 'go' && tests.some(({ lines }) => lines.some((line) => mention.test(line)));
  });
}

/** Markdown: for each file, its signatures with the comments on them. */
export function renderInterface(stated: Declaration[], modules: ChangedFile[]): string {
  const files = new Set([...modules, ...stated.map(({ file }) => file)]);
  const sections = [...files].map((file) => {
    const isNew = modules.some((module) => module === file);
    const comment = isNew ? readModuleComment(file).join('\n') : '';
    const code = [comment, ...renderDeclarations(stated.filter((declaration) => declaration.file === file))];
    const text = code.filter(Boolean).join('\n\n');
    const heading = `${isNew ? 'A new file' : 'In'} \`${file.path}\``;
    return text ? `${heading}:\n\n${fenceCode(text)}` : `${heading}.`;
  });
  return sections.join('\n\n');
}
