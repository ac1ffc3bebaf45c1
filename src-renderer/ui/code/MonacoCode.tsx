import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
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

export default function MonacoCode({ path, text, line, problems, onChange, onSelect }: CodeProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  /** The text that the editor last took or gave. Monaco evens out line ends, so its own value may differ. */
  const held = useRef<string>(null);
  const readOnly = !onChange;
  const typed = useEffectEvent((value: string) => onChange?.(value));
  const selected = useEffectEvent((value: string) => onSelect?.(value));

  useEffect(() => {
    if (!holder.current) return;
    const created = monaco.editor.create(holder.current, { ...EDITOR_OPTIONS, model: null });
    created.onDidChangeModelContent(({ isFlush }) => isFlush || typed((held.current = created.getValue())));
    created.onDidChangeCursorSelection(({ selection }) =>
      selected(created.getModel()?.getValueInRange(selection) ?? ''),
    );
    editor.current = created;
    return () => created.dispose();
  }, []);

  useEffect(() => {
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

  useEffect(() => {
    if (!editor.current || held.current === text) return;
    const scrollTop = editor.current.getScrollTop();
    editor.current.setValue((held.current = text));
    editor.current.setScrollTop(scrollTop);
  }, [path, text]);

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
