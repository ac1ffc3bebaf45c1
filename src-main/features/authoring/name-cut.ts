// Asks an LLM for a suggested cut's title and stages.
import { z } from 'zod';
import { withRelativePaths } from '../../lib/paths';
import { listSome, oneLine } from '../../lib/words';
import type { Model } from '../../platform/llm/model';
import { maskAndSplit } from '../../platform/llm/tokens';
import { requestAt, type Session } from '../sessions/shared/session';
import { STAGES } from '../tasks/shared/task';
import { findAnsweredReply } from './draft-instruction';
import type { WorkUnit } from './shared/drafts';
import { workBetween } from './work-units';

const Naming = z.object({ title: z.string(), stages: z.array(z.enum(STAGES)) });
const PROMPT = 'cut-title.v1';

/** A request longer than the model's window is read in parts: the first gives the title, and each adds stages. */
export async function nameCut(
  session: Session,
  { request: n, last }: WorkUnit,
  model: Model,
  signal: AbortSignal,
): Promise<z.infer<typeof Naming>> {
  const request = requestAt(session, n);
  const changed = listSome([...workBetween(session, n, last).files], 40);
  const material = `Request:\n${request.text}\n\nIn reply to:\n${findAnsweredReply(session, request)}\n\nFiles changed: ${changed}`;
  const verify = ({ title }: { title: string }): string | undefined =>
    title.trim() ? undefined : 'The title is empty.';
  const parts = await maskAndSplit(withRelativePaths(material, session.root), model.maxInputTokens(PROMPT));
  const answers = await Promise.all(
    parts.map((input) => model.ask({ prompt: PROMPT, input, schema: Naming, verify, signal })),
  );
  return {
    title: oneLine(answers[0]?.title ?? ''),
    stages: STAGES.filter((stage) => answers.some(({ stages }) => stages.includes(stage))),
  };
}
