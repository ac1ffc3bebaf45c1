// The instruction that a setup gets for a work package. It contains the snapshot, and no token.
import type { LedgerRecord, LedgerRole, PackageSnapshot } from '../shared/records';

export const ANSWER_FILE = 'ledger-answer.json';
/** The work loop adds these itself. */
const LEASE_FIELDS = ['package', 'leaseToken', 'requestId'];

const DUTIES: Record<LedgerRole, string> = {
  proposer:
    'Propose one hypothesis that could improve the objective, and that is not among the recent ones. Do not test it.',
  experimenter:
    'Test the hypothesis in the working folder. Measure by the objective’s procedure, and keep to its constraints.',
  reviewer: 'Review the task’s subject, by the review instructions. Approve it, reject it or request changes.',
  integrator: 'Prepare one change for the target project from these accepted results.',
};

const json = (value: unknown): string => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

export function renderPackageInstruction(
  { id, role }: LedgerRecord<'package'>,
  { project, ...rest }: PackageSnapshot,
  details = '',
  { properties = {}, required = [] }: { properties?: object; required?: string[] } = {},
): string {
  const isAnswerField = (name: string): boolean => !LEASE_FIELDS.includes(name);
  const schema = {
    type: 'object',
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => isAnswerField(name))),
    required: required.filter(isAnswerField),
  };
  return `${[
    `# Work package ${id}`,
    `You are the ${role} in the research project “${project.name}”. ${DUTIES[role]}`,
    '## The project',
    project.context,
    '## The snapshot',
    json(rest),
    '## Your answer',
    `Write one JSON object to \`${ANSWER_FILE}\` in the working folder. Nothing else is recorded. ${details}`.trim(),
    json(schema),
  ].join('\n\n')}\n`;
}
