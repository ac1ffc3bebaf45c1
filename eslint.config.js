import js from '@eslint/js';
import hooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Data flows one way: a folder of src-main imports only those before it. */
const LAYERS =
  'model platform sessions recorder replay tasks grading authoring rollouts reports audit effects ledger sample api hosts'.split(
    ' ',
  );

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const electron = { regex: '^electron$', message: 'Only the desktop host and the preload may load Electron.' };
const page = { regex: '/src-(renderer|preload)/', message: 'The engine does not know the page.' };
const formats = {
  regex: '/sessions/formats/',
  message: 'Nothing outside sessions/ knows a log format.',
};
const restrict = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

const FURTHER_LIMITS = {
  model: [{ regex: '^node:', message: 'model/ does no I/O, and also runs in the page.' }],
  grading: [
    folders(
      ['sessions', 'replay', 'tasks', 'platform/library'],
      'grading/ takes folders and bundles without a library.',
    ),
  ],
};

const layerRules = LAYERS.slice(0, -1).map((layer, index) =>
  restrict(
    [`src-main/${layer}/**`],
    folders(LAYERS.slice(index + 1), `${layer}/ may import only the folders listed before it.`),
    electron,
    page,
    formats,
    ...(FURTHER_LIMITS[layer] ?? []),
  ),
);
const onlyApi = folders(LAYERS.slice(1, -2), 'A host only calls the api.');

export default ts.config(
  { ignores: ['out', 'dist', 'test-results', 'fixtures', 'resources', 'test/hosts/scripts/script.ts'] },
  js.configs.recommended,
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
  ...layerRules,
  restrict(['src-main/hosts/**'], onlyApi, page, electron),
  restrict(['src-main/hosts/desktop/**'], onlyApi, page),
  restrict(['src-main/hosts/verifier/**'], {
    regex: '^(?!(\\.\\./)+(model/|rollouts/harbor/(contract|verify)$))',
    message: "The verifier has no library or api: it calls only Harbor's `verify`.",
  }),
  restrict(
    ['src-renderer/**', 'src-preload/**'],
    { regex: '/src-main/(?!model/|api/router$)', message: "The page imports only model/ and the router's type." },
    { regex: '/src-main/api/router$', allowTypeImports: true, message: "Import only the router's type." },
    { regex: '^node:', message: 'The page has no Node.' },
  ),
  { files: ['src-renderer/**'], extends: [hooks.configs.flat.recommended] },
);
