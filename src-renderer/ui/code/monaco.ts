// Sets up the Monaco editor: its themes, its options and the language of a file.
import * as monaco from 'monaco-editor/editor';
import EditorWorker from 'monaco-editor/editor/editor.worker?worker';
import { baseName } from '../../../src-main/lib/paths';
import { followTheme } from '../../state/theme';
import 'monaco-editor/features/register.all';
import 'monaco-editor/languages/definitions/register.all';
import './code.css';

export { monaco };

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

// Monaco cannot read CSS variables, so these follow tokens.css by hand, a shade stronger to be legible on a diff's
// colours. Each pair is light, then dark.
const SYNTAX = {
  '': ['1a1d24', 'd8dbe2'],
  comment: ['525967', 'a8afbc'],
  keyword: ['2c48b8', '8fa8ff'],
  string: ['136137', '8fd0a8'],
  'string.yaml': ['1a1d24', 'd8dbe2'],
  number: ['7a4b00', 'e8b458'],
  type: ['065d69', '62cfdf'],
};
const COLOURS = {
  'editor.background': ['#ffffff', '#15171c'],
  'editorLineNumber.foreground': ['#6f7787', '#7d8594'],
  'editorLineNumber.dimmedForeground': ['#6f7787', '#7d8594'],
  'editorLineNumber.activeForeground': ['#474e5c', '#b3b9c5'],
  'editorIndentGuide.background1': ['#eceef2', '#23262e'],
  'editorBracketHighlight.foreground1': ['#474e5c', '#b3b9c5'],
  'editorBracketHighlight.foreground2': ['#474e5c', '#b3b9c5'],
  'editorBracketHighlight.foreground3': ['#474e5c', '#b3b9c5'],
  'scrollbarSlider.background': ['#8a93a540', '#8a93a533'],
  'diffEditor.insertedLineBackground': ['#2da44e1c', '#3fb9701f'],
  'diffEditor.insertedTextBackground': ['#2da44e26', '#3fb9702b'],
  'diffEditor.removedLineBackground': ['#de4f4a1a', '#f0605a1f'],
  'diffEditor.removedTextBackground': ['#de4f4a2b', '#f0605a33'],
  'diffEditor.unchangedRegionBackground': ['#f5f6f8', '#1d2027'],
  'diffEditor.unchangedRegionShadow': ['#00000000', '#00000000'],
};

for (const [side, theme] of (['light', 'dark'] as const).entries()) {
  monaco.editor.defineTheme(theme, {
    base: theme === 'light' ? 'vs' : 'vs-dark',
    inherit: true,
    rules: Object.entries(SYNTAX).map(([token, pair]) => ({ token, foreground: pair[side] })),
    colors: Object.fromEntries(Object.entries(COLOURS).map(([name, pair]) => [name, pair[side] ?? ''])),
  });
}
followTheme((theme) => monaco.editor.setTheme(theme));

// Monaco takes this key as the start of a chord, which would keep it from the command palette.
monaco.editor.addKeybindingRule({ keybinding: monaco.KeyMod.CtrlCmd | monaco.KeyCode.KeyK, command: null });

export const EDITOR_OPTIONS = {
  automaticLayout: true,
  fontFamily: getComputedStyle(document.documentElement).getPropertyValue('--mono'),
  fontSize: 12,
  lineHeight: 19,
  lineNumbersMinChars: 4,
  padding: { top: 8, bottom: 8 },
  folding: false,
  lineDecorationsWidth: 14,
  hideCursorInOverviewRuler: true,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  scrollbar: { verticalScrollbarSize: 8, horizontalScrollbarSize: 8, useShadows: false },
  scrollBeyondLastLine: false,
  overviewRulerBorder: false,
  renderLineHighlight: 'none',
  occurrencesHighlight: 'off',
  unicodeHighlight: { ambiguousCharacters: false },
  unusualLineTerminators: 'off',
  quickSuggestions: false,
  contextmenu: false,
  links: false,
} satisfies monaco.editor.IEditorOptions;

/** Formats that have no grammar of their own here, and the nearest one. */
const NEAREST: Record<string, string> = { json: 'javascript', jsonl: 'javascript', ipynb: 'javascript', toml: 'ini' };

export function detectLanguage(path: string): string {
  const name = baseName(path);
  const extension = name.slice(name.lastIndexOf('.') + 1).toLowerCase();
  const known = monaco.languages
    .getLanguages()
    .find(({ extensions, filenames }) => extensions?.includes(`.${extension}`) || filenames?.includes(name));
  return known?.id ?? (Object.hasOwn(NEAREST, extension) ? NEAREST[extension] : undefined) ?? 'plaintext';
}
