// What the result of a Bash call says about how the command ended, what it printed and which files it changed.
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, list, string, strings } from '../../files/json';
import type { CommandEvent, ReportedChange } from '../../shared/events';
import type { ClaudeResult } from './calls';
import { parseStructuredPatch } from './file-tools';

/** Longer output is cut short or spilled to a file, and not every version says so. */
const MAX_OUTPUT_LENGTH = 30_000;
const isTruncated = (text: string): boolean => text.includes(' truncated] ...') || text.includes('<persisted-output>');

const ifComplete = (text: string | undefined): string | undefined =>
  text === undefined || text.length >= MAX_OUTPUT_LENGTH || isTruncated(text) ? undefined : text;

function parseOutput(details: JsonFields): string | undefined {
  // Where errors are logged apart from the rest, their order is lost.
  const errors = (string(details.stderr) ?? '').replace(/^Shell cwd was reset to .*$/m, '').trim();
  return errors || details.isImage || details.persistedOutputPath ? undefined : ifComplete(string(details.stdout));
}

function parseReportedChanges(report: JsonFields, cwd: string): ReportedChange[] {
  const diffs = new Map(list(report.files).map((file) => [fields(file).filePath, fields(file)]));
  const created = new Set(strings(report.createdFiles));
  const deleted = new Set(strings(report.deletedFiles));
  const names = new Set([...strings(report.changedFiles), ...created, ...deleted, ...strings([...diffs.keys()])]);
  return [...names].map((name) => {
    const diff = diffs.get(name);
    const hunks = parseStructuredPatch(diff?.hunks);
    let change: ReportedChange['change'] = 'changed';
    if (created.has(name) || diff?.created) change = 'added';
    else if (deleted.has(name) || diff?.deleted) change = 'removed';
    return { path: resolveRecorded(cwd, name), change, ...(hunks.length > 0 && { hunks }) };
  });
}

export function parseBashOutcome(
  result: ClaudeResult,
  cwd: string,
): Pick<CommandEvent, 'exitCode' | 'output' | 'changed'> {
  const { details, text } = result;
  if (result.failed) {
    const [head, code] = /^Exit code (\d+)\n?/.exec(text) ?? [];
    return head === undefined ? {} : { exitCode: Number(code), output: ifComplete(text.slice(head.length)) };
  }
  if (details.interrupted === true) return {};
  return {
    // `returnCodeInterpretation` means a status other than 0 that is not an error, as when grep finds nothing.
    exitCode: details.returnCodeInterpretation ? undefined : 0,
    output: parseOutput(details),
    changed: details.bashEditDiff ? parseReportedChanges(fields(details.bashEditDiff), cwd) : undefined,
  };
}
