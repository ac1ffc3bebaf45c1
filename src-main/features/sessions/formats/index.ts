// The log formats that Cutpoint reads. To add one, make a folder here that exports a `LogFormat` (`pi/` is a short
// example), and list it below. "Adding a format" in docs/log-formats.md has the rules, and the tests to extend.
import type { LogFormat } from '../format';
import { atifFormat } from './atif';
import { claudeCodeFormat } from './claude-code';
import { codexFormat } from './codex';
import { droidFormat } from './droid';
import { copilotCliFormat } from './copilot-cli';
import { copilotVscodeFormat } from './copilot-vscode';
import { cursorFormat } from './cursor';
import { geminiCliFormat } from './gemini-cli';
import { opencodeFormat } from './opencode';
import { piFormat } from './pi';

/** A log belongs to the first format that detects it. */
export const LOG_FORMATS: LogFormat[] = [
  claudeCodeFormat,
  codexFormat,
  geminiCliFormat,
  opencodeFormat,
  piFormat,
  droidFormat,
  atifFormat,
  copilotCliFormat,
  copilotVscodeFormat,
  cursorFormat,
];
