import type { Preset, Setup } from '../shared/setup';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { copilotCli } from './copilot-cli';
import { geminiCli } from './gemini-cli';
import { opencode } from './opencode';
import { pi } from './pi';
import type { AgentPreset } from './preset';

export const AGENT_PRESETS: Record<Preset, AgentPreset> = {
  'claude-code': claudeCode,
  codex,
  'copilot-cli': copilotCli,
  'gemini-cli': geminiCli,
  opencode,
  pi,
};

export const findPreset = ({ agent }: Setup): AgentPreset | undefined =>
  (AGENT_PRESETS as Partial<Record<string, AgentPreset>>)[agent];
