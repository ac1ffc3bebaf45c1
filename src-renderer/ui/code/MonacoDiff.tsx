import { type ReactNode, useEffect, useRef } from 'react';
import { detectLanguage, EDITOR_OPTIONS, monaco } from './monaco';

export interface DiffProps {
  path: string;
  before: string;
  after: string;
  split: boolean;
  /** A line of `after` to show and mark. */
  line?: number;
}

/** Monaco forgets these at any change of options that does not repeat them. */
const ARIA_LABELS = { originalAriaLabel: 'Before', modifiedAriaLabel: 'After' };

/** Inline, the line numbers of the two sides touch unless each has a column to spare. */
function countNumberColumns({ original, modified }: monaco.editor.IDiffEditorModel): number {
  const digits = String(Math.max(original.getLineCount(), modified.getLineCount())).length;
  return Math.max(EDITOR_OPTIONS.lineNumbersMinChars, digits + 1);
}

function discard(view: monaco.editor.IDiffEditorViewModel | null): void {
  view?.dispose();
  view?.model.original.dispose();
  view?.model.modified.dispose();
}

export default function MonacoDiff({ path, before, after, split, line }: DiffProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneDiffEditor>(null);
  const shown = useRef<monaco.editor.IDiffEditorViewModel>(null);

  useEffect(() => {
    if (!holder.current) return;
    const created = monaco.editor.createDiffEditor(holder.current, {
      ...EDITOR_OPTIONS,
      readOnly: true,
      // A change must not hide beyond the right edge.
      wordWrap: 'on',
      ignoreTrimWhitespace: false,
      useInlineViewWhenSpaceIsLimited: false,
      renderOverviewRuler: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
      glyphMargin: false,
      hideUnchangedRegions: { enabled: true, contextLineCount: 5 },
      ...ARIA_LABELS,
    });
    editor.current = created;
    return () => {
      created.setModel(null);
      created.dispose();
      discard(shown.current);
    };
  }, []);

  useEffect(() => editor.current?.updateOptions({ ...ARIA_LABELS, renderSideBySide: split }), [split]);

  useEffect(() => {
    const diff = editor.current;
    if (!diff) return;
    const createModel = (text: string): monaco.editor.ITextModel =>
      monaco.editor.createModel(text, detectLanguage(path));
    const view = diff.createViewModel({ original: createModel(before), modified: createModel(after) });
    let wanted = true;
    // The old diff stays until this one is worked out, so that stepping the cut does not flicker.
    void view.waitForDiff().then(() => {
      if (!wanted) return discard(view);
      diff.updateOptions({ ...ARIA_LABELS, lineNumbersMinChars: countNumberColumns(view.model) });
      diff.setModel(view);
      discard(shown.current);
      shown.current = view;
      if (line === undefined) return;
      const side = diff.getModifiedEditor();
      const options = { isWholeLine: true, className: 'pointed-line' };
      side.createDecorationsCollection([{ range: new monaco.Range(line, 1, line, 1), options }]);
      // The cursor unfolds an unchanged region.
      side.setPosition({ lineNumber: line, column: 1 });
      side.revealLineInCenter(line, monaco.editor.ScrollType.Immediate);
    });
    return () => {
      wanted = false;
    };
  }, [path, before, after, line]);

  const emptySide = Object.entries({ before, after }).find(([, text]) => text === '')?.[0];
  return (
    <div className="code" data-empty={emptySide}>
      <div ref={holder} />
    </div>
  );
}
