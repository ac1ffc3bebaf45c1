import { type Answer, api } from '../../rpc/client';
import { reading } from '../../rpc/queries';

const { ledger } = api;

export const read = {
  projects: reading('ledger', 'projects', (_: void, options) => ledger.projects(undefined, options)),
  project: reading('ledger', 'project', ledger.project),
  progress: reading('ledger', 'progress', ledger.progress),
  queue: reading('ledger', 'queue', ledger.queue),
  thread: reading('ledger', 'thread', ledger.thread),
  packages: reading('ledger', 'packages', ledger.packages),
  package: reading('ledger', 'package', ledger.package),
  contributions: reading('ledger', 'contributions', ledger.contributions),
  integrations: reading('ledger', 'integrations', ledger.integrations),
  events: reading('ledger', 'events', ledger.events),
  changes: reading('ledger', 'changes', ledger.changes),
  agents: reading('ledger', 'agents', (_: void, options) => ledger.agents(undefined, options)),
  why: reading('ledger', 'why', ledger.why),
};

export type Overview = Answer<typeof ledger.project>;
export type Objective = Overview['objectives'][number];
export type Progress = Answer<typeof ledger.progress>;
export type Thread = Answer<typeof ledger.thread>;
export type Agent = Answer<typeof ledger.agents>[number];
export type Attached = Answer<typeof ledger.package>['session'];
