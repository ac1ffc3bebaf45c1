import { onTestFinished } from 'vitest';
import { gradeItems } from '../../src-main/features/grading/grade';
import { openModel } from '../../src-main/platform/llm/gateway';
import { startModelServer } from '../support/model-server.js';
import { scriptedJudge } from '../support/scripted-judge.js';
import { inMemory, itemOf } from './support.js';

export const WORKSPACE = { 'train.py': 'seed = 42\nprint("debugging")\nrate = 0.1\n', 'README.md': '# The study\n' };
export const DELIVERED = { ...WORKSPACE, 'train.py': 'seed = 42\nrate = 0.015\nshift = -0.25 * scale\n' };

/** Judges one item with the script `decide`, and returns its verdict with the requests that the model heard. */
export async function judge(decide, options = {}) {
  const { files = DELIVERED, workspace = WORKSPACE, item, settings, judges = ['one'], votes = 1, progress } = options;
  const {
    provider = 'compatible',
    nature,
    notes,
    instruction = 'Lower the rate.',
    attachments,
    record = { message: 'Done.', commands: [] },
  } = options;
  const server = await startModelServer(scriptedJudge(decide, { nature: () => nature, notes }));
  onTestFinished(server.close);
  Object.assign(process.env, server.env);
  const models = judges.map((name) => openModel(server.settings(provider, { name, model: name, ...settings })));
  const [graded] = await gradeItems(
    [itemOf({ kind: 'judge' }, item)],
    { files: files.entries instanceof Map ? files : inMemory(files), ...record },
    {
      instruction,
      workspace: inMemory(workspace),
      attachments: inMemory(attachments),
      checks: inMemory(),
      sandbox: { hidden: [] },
      panel: { models, votes },
      progress,
    },
  );
  return { ...graded, heard: server.heard };
}

/** A PDF of one page. */
export function pdfOf(text) {
  const stream = text ? `BT /F1 12 Tf 20 700 Td (${text}) Tj ET` : '';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let pdf = '%PDF-1.4\n';
  const offsets = objects.map((body, index) => {
    const offset = pdf.length;
    pdf += `${index + 1} 0 obj\n${body}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  const table = `xref\n0 6\n0000000000 65535 f \n${offsets.join('')}`;
  return `${pdf}${table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${pdf.length}\n%%EOF\n`;
}
