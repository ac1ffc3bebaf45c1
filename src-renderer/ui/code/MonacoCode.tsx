import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { flushSync } from 'react-dom';
import { diffLists } from '../../../src-main/lib/align';
import type { YamlProblem } from '../../../src-main/lib/yaml';
import { detectLanguage, EDITOR_OPTIONS, monaco } from './monaco';

export interface CodeProps {
  path: string;
  text: string;
  /** A line to show and mark. */
  line?: number;
  problems?: YamlProblem[];
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
  onSelect?: (text: string) => void;
}

/** Changes only the lines that differ, so that the caret stays with its text. */
function replaceChangedLines(model: monaco.editor.ITextModel, text: string): void {
  const toLines = (whole: string): string[] => whole.split(/(?<=\n)/);
  const lines = toLines(model.getValue());
  const locate = (line: number): monaco.IPosition =>
    line < lines.length ? { lineNumber: line + 1, column: 1 } : model.getFullModelRange().getEndPosition();
  const edits = diffLists(lines, toLines(text)).map(({ start, end, put }) => ({
    range: monaco.Range.fromPositions(locate(start), locate(end)),
    text: put.join(''),
  }));
  model.pushStackElement();
  model.pushEditOperations(null, edits, () => null);
  model.pushStackElement();
}

export default function MonacoCode({ path, text, line, problems, onChange, onSelect }: CodeProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  /** The text that the editor last took or gave. Monaco evens out line ends, so its own value may differ. */
  const held = useRef<string>(null);
  const isUpdating = useRef(false);
  const readOnly = !onChange;
  // Were React to render later, it could hand back a text that is some keystrokes old, and undo them.
  const typed = useEffectEvent((value: string) => flushSync(() => onChange?.(value)));
  const selected = useEffectEvent((value: string) => onSelect?.(value));

  useLayoutEffect(() => {
    if (!holder.current) return;
    const created = monaco.editor.create(holder.current, { ...EDITOR_OPTIONS, model: null });
    created.onDidChangeModelContent(() => isUpdating.current || typed((held.current = created.getValue())));
    created.onDidChangeCursorSelection(({ selection }) =>
      selected(created.getModel()?.getValueInRange(selection) ?? ''),
    );
    editor.current = created;
    return () => created.dispose();
  }, []);

  useLayoutEffect(() => {
    const model = monaco.editor.createModel('', detectLanguage(path));
    editor.current?.setModel(model);
    held.current = null;
    return () => {
      model.dispose();
      selected('');
    };
  }, [path]);

  useEffect(() => {
    const wordWrap = /\.(md|txt|ya?ml)$/i.test(path) ? 'on' : 'off';
    editor.current?.updateOptions({ readOnly, wordWrap, tabSize: 2, ariaLabel: path });
  }, [path, readOnly]);

  useLayoutEffect(() => {
    const model = editor.current?.getModel();
    if (!editor.current || !model || held.current === text) return;
    const scrollTop = editor.current.getScrollTop();
    isUpdating.current = true;
    if (readOnly || held.current === null) model.setValue(text);
    else replaceChangedLines(model, text);
    isUpdating.current = false;
    held.current = text;
    editor.current.setScrollTop(scrollTop);
  }, [path, text, readOnly]);

  useEffect(() => {
    const model = editor.current?.getModel();
    if (!model) return;
    const markers = (problems ?? []).map(({ line: row, column, path: field, message }) => ({
      severity: monaco.MarkerSeverity.Error,
      message: `${field.at(-1) ?? ''} ${message}`.trim(),
      startLineNumber: row,
      startColumn: column,
      endLineNumber: row,
      endColumn: model.getLineMaxColumn(Math.min(row, model.getLineCount())),
    }));
    monaco.editor.setModelMarkers(model, 'cutpoint', markers);
  }, [path, problems]);

  useEffect(() => {
    if (!editor.current || line === undefined) return;
    const range = new monaco.Range(line, 1, line, 1);
    const options = { isWholeLine: true, className: 'pointed-line' };
    const marks = editor.current.createDecorationsCollection([{ range, options }]);
    editor.current.revealLineInCenter(line, monaco.editor.ScrollType.Immediate);
    return () => marks.clear();
  }, [path, line]);

  return (
    <div className="code">
      <div ref={holder} />
    </div>
  );
}
