import { SETUP_TABLES } from '../features/agents/migration';
import { AUDIT_TABLES } from '../features/audits/migration';
import { AUTHORING_TABLES, CALIBRATION_TABLES, DISMISSAL_TABLES } from '../features/authoring/migration';
import { PACKAGE_HOST_TABLES, PROJECT_DEFAULTS_TABLES } from '../features/environments/migration';
import { LEDGER_TABLES } from '../features/ledger/migration';
import { MODEL_TABLES } from '../features/models/migration';
import { CUT_BASE_TABLES, REPLAY_TABLES } from '../features/replay/migration';
import { JUDGED_RESULT_TABLES, RESULT_TABLES } from '../features/results/migration';
import { ROLLOUT_TABLES } from '../features/rollouts/migration';
import { SESSION_TABLES } from '../features/sessions/migration';
import { STUDY_TABLES } from '../features/studies/migration';
import { TASK_STATUS_TABLES, TASK_TABLES } from '../features/tasks/migration';
import { FOLLOWED_LOG_TABLES } from '../features/workspaces/migration';
import type { Migrations } from '../platform/library/library';
import { JOB_TABLES, TRASH_TABLES } from '../platform/library/migration';

/** Entry N brings a library to format version N + 1. A released entry never changes: append a new one. */
export const MIGRATIONS: Migrations = [
  JOB_TABLES + SESSION_TABLES + REPLAY_TABLES + TASK_TABLES + RESULT_TABLES + FOLLOWED_LOG_TABLES,
  MODEL_TABLES + JUDGED_RESULT_TABLES,
  AUTHORING_TABLES + TASK_STATUS_TABLES,
  SETUP_TABLES + PACKAGE_HOST_TABLES + ROLLOUT_TABLES,
  AUDIT_TABLES,
  STUDY_TABLES,
  LEDGER_TABLES,
  TRASH_TABLES,
  CUT_BASE_TABLES,
  CALIBRATION_TABLES,
  DISMISSAL_TABLES,
  PROJECT_DEFAULTS_TABLES,
];
