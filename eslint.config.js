import js from '@eslint/js';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';
import { findFolderCycle } from './scripts/lint/folder-cycles.js';
import { importRule } from './scripts/lint/imports.js';
import { findLayerProblem } from './scripts/lint/layers.js';

const cutpoint = { rules: { layers: importRule(findLayerProblem), 'no-folder-cycles': importRule(findFolderCycle) } };

const READABILITY = [
  {
    selector: 'VariableDeclarator[id.type="ArrayPattern"] > ArrayExpression:not(:has(> SpreadElement))',
    message: 'Declare one value in each statement.',
  },
];
const NAMES = [
  {
    selector: ':matches(TSInterfaceDeclaration, TSTypeAliasDeclaration) > Identifier.id[name=/[a-z]Order$/]',
    message: 'Name what a function is given …Input or …Options.',
  },
  { selector: 'VariableDeclarator > Identifier[name=/^(MOST|LEAST)_/]', message: 'Name a limit MAX_… or MIN_….' },
  {
    selector:
      ':matches(FunctionDeclaration, Program > * > VariableDeclaration > VariableDeclarator, Program > VariableDeclaration > VariableDeclarator) > Identifier.id[name=/[a-z]Of$/]',
    message: 'Name a function for what it does: read…, find…, list…, to….',
  },
];

export default ts.config(
  { ignores: ['out', 'dist', 'test-results', 'fixtures', 'resources', 'test/hosts/scripts/script.ts'] },
  js.configs.recommended,
  {
    rules: {
      'no-nested-ternary': 'error',
      'one-var': ['error', 'never'],
      'no-restricted-syntax': ['error', ...READABILITY],
    },
  },
  { files: ['**/*.js'], languageOptions: { globals: globals.node } },
  { files: ['test/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      eqeqeq: 'error',
    },
  },
  {
    files: ['src-*/**/*.{ts,tsx}'],
    plugins: { cutpoint },
    rules: {
      'cutpoint/layers': 'error',
      'cutpoint/no-folder-cycles': 'error',
      'no-restricted-syntax': ['error', ...READABILITY, ...NAMES],
    },
  },
  { files: ['src-renderer/**'], extends: [hooks.configs.flat.recommended] },
);
