// Exports a finished audit, with its transcript, as one HTML or JSON file.
import path from 'node:path';
import { badInput } from '../../lib/errors';
import type { Library } from '../../platform/library/library';
import { maskStrings } from '../../platform/secrets/secrets';
import type { RenderedFile } from '../reports/render';
import { writeReportFile } from '../reports/report-file';
import { AUDIT_FORMATS, type AuditFormat } from './shared/audit';
import { getAudit, loadAuditSteps, requireAuditData } from './store';

export async function renderAudit(library: Library, id: string, format: AuditFormat): Promise<RenderedFile> {
  requireAuditData(library, id);
  // Secrets are masked again, since the rules may have improved since the audit was made.
  const { audit, steps } = await maskStrings({
    audit: getAudit(library, id),
    steps: await loadAuditSteps(library, id),
  });
  const name = `audit-${id}.${format}`;
  const { renderAuditPage } = await import('./html/page');
  if (format === 'html') return { name, type: 'text/html', text: renderAuditPage(audit, steps) };
  return { name, type: 'application/json', text: `${JSON.stringify({ ...audit, record: steps }, null, 2)}\n` };
}

export async function saveAudit(
  library: Library,
  { id, out, format: named, overwrite }: { id: string; out: string; format?: AuditFormat; overwrite?: boolean },
): Promise<{ file: string; format: AuditFormat }> {
  const format = named ?? AUDIT_FORMATS.find((extension) => `.${extension}` === path.extname(out).toLowerCase());
  if (!format) throw badInput(`The name ${out} does not tell the format. End it in .html or .json.`);
  return { file: writeReportFile(out, (await renderAudit(library, id, format)).text, { overwrite }), format };
}
