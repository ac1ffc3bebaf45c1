// A user's script: it is type-checked against the package's types, and then run against the package.
import { type Cutpoint, errorCode, open } from 'cutpoint';

type Items = Awaited<ReturnType<Cutpoint['api']['results']['grade']>>['items'];

const steps: string[] = [];
const { api, library, close } = open({ library: 'library', onProgress: (detail) => steps.push(detail) });
try {
  const { session, task, request } = await api.sample.open();
  const { id } = await api.tasks.cut({ session, at: request });
  const verdicts = (items: Items): string[] => [...new Set(items.map(({ verdict }) => verdict))].sort();
  const reference = await api.results.grade({ task, delivery: 'reference' });
  const missing = await api.tasks.get({ id: 'no-such-task' }).catch(errorCode);
  // @ts-expect-error A request is a number.
  const mistyped = await api.tasks.cut({ session, at: 'last' }).catch(errorCode);
  const progress = steps.length > 0;
  console.log(JSON.stringify({ library, id, reference: verdicts(reference.items), missing, mistyped, progress }));
} finally {
  await close();
}
