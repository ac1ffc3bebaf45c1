// The types that `import … from 'cutpoint'` gives, as field paths. support.js says how to update the snapshots.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { CLI } from '../support/cli.js';
import { folderWith, ROOT } from '../support/files.js';
import { expectSnapshot, Shape } from './support.js';

const isExported = (statement) => statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);

/** Type aliases are expanded, so their names do not count. The variants of a union are merged, field by field. */
function describeDeclarations(text) {
  const { statements } = ts.createSourceFile('index.d.ts', text, ts.ScriptTarget.Latest, true);
  const aliases = new Map(statements.filter(ts.isTypeAliasDeclaration).map(({ name, type }) => [name.text, type]));
  const shape = new Shape();

  /** `open` holds the aliases that are being expanded, with their paths, so that a recursive type ends. */
  function visit(node, at, open = new Map()) {
    const inner = (child, suffix = '') => visit(child, at + suffix, open);
    if (ts.isParenthesizedTypeNode(node) || ts.isTypeOperatorNode(node) || ts.isRestTypeNode(node)) inner(node.type);
    else if (ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node)) node.types.forEach((one) => inner(one));
    else if (ts.isArrayTypeNode(node)) {
      shape.add(at, 'array');
      inner(node.elementType, '[]');
    } else if (ts.isTupleTypeNode(node)) {
      shape.add(at, 'array');
      node.elements.forEach((element, index) => inner(element, `[${index}]`));
    } else if (ts.isTypeLiteralNode(node) || ts.isInterfaceDeclaration(node)) {
      shape.add(at, 'object');
      for (const { name, questionToken, type } of node.members)
        inner(type, `.${name?.text ?? '*'}${questionToken ? '?' : ''}`);
    } else if (ts.isFunctionLike(node)) {
      node.parameters.forEach(({ type, questionToken }, index) => inner(type, `(${index}${questionToken ? '?' : ''})`));
      inner(node.type, '()');
    } else if (ts.isTypeReferenceNode(node)) {
      const name = node.typeName.getText();
      const given = node.typeArguments ?? [];
      if (name === 'Call') given.forEach((one, index) => inner(one, [' in', ' out'][index]));
      else if (exportedTypes.has(name)) shape.add(at, exportedTypes.get(name));
      else if (open.has(name)) shape.add(at, `as ${open.get(name).replace(/^Cutpoint\.api\./, '')}`);
      else if (aliases.has(name)) visit(aliases.get(name), at, new Map(open).set(name, at));
      else {
        shape.add(at, name);
        given.forEach((one, index) => inner(one, `<${index}>`));
      }
    } else if (!(node.kind === ts.SyntaxKind.UndefinedKeyword && at.endsWith('?'))) shape.add(at, node.getText());
  }

  const exportedTypes = new Map(
    statements
      .filter(ts.isExportDeclaration)
      .flatMap(({ exportClause }) => exportClause.elements)
      .map(({ name, propertyName = name }) => [propertyName.text, name.text]),
  );
  for (const [alias, name] of exportedTypes) visit(aliases.get(alias), name);
  const declared = statements.filter(isExported);
  for (const one of declared) if (!ts.isTypeAliasDeclaration(one)) visit(one, one.name.text);
  return {
    names: [...exportedTypes.values(), ...declared.map(({ name }) => name.text)].sort(),
    lines: shape.lines().map((line) => line.replace(/^Cutpoint\.api\./, '')),
  };
}

it('keeps the exported names, and every field of every route', { timeout: 600_000 }, async () => {
  const file = path.join(folderWith(), 'index.d.ts');
  execFileSync(process.execPath, [path.join(ROOT, 'scripts/build-types.js'), file]);
  const { names, lines } = describeDeclarations(fs.readFileSync(file, 'utf8'));
  const values = Object.keys(await import(path.join(path.dirname(CLI), 'index.js'))).sort();
  await expectSnapshot('script-api', [`types: ${names.join(', ')}`, `values: ${values.join(', ')}`, ...lines]);
});

it('notices a renamed field, but not a renamed type, a comment or another order', () => {
  const linesFor = (name, fields) =>
    describeDeclarations(
      `export type { A as A }; type A = { get: Call<undefined, ${name}[]> }; type ${name} = ${fields};`,
    ).lines;
  const before = linesFor('Row', "{ id: 'a' | 'b'; rows?: Row[] }");
  expect(before).toEqual(['A.get in: undefined', "A.get out[].id: 'a' | 'b'", 'A.get out[].rows?[]: as A.get out[]']);
  expect(linesFor('TaskRow', "{ rows?: TaskRow[]; /** Its id. */ id: 'b' | 'a' }")).toEqual(before);
  expect(linesFor('Row', "{ key: 'a' | 'b'; rows?: Row[] }")).not.toEqual(before);
});
