// Known kinds of record that can be ignored, since they say nothing new about requests or files.

const names = (text: string): ReadonlySet<unknown> => new Set(text.trim().split(/\s+/));

export const IGNORED_ROWS = names(`
  agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch
  attribution-snapshot bridge-session call-started cost-state declined-call last-prompt mode permission-mode pr-link system tag
  tools-used
`);

export const IGNORED_ATTACHMENTS = names(`
  agent_listing_delta async_hook_response auto_mode command_permissions compact_file_reference date date_change
  deferred_tools_delta deferred_tools_record diagnostics directory environment goal_status hook_cancelled
  hook_non_blocking_error hook_success hook_system_message instructions invoked_skills mcp_instructions_delta model
  nested_memory output_style plan_file_reference plan_mode plan_mode_exit plan_mode_reentry
  prompt_snapshot remote_session_change session_context silent_turn_reminder skill_listing
  task_reminder task_status todo_reminder ultra_effort_enter
`);

export const CLAUDE_READ_ONLY_TOOLS = names(`
  AskUserQuestion BashOutput EnterPlanMode ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListMcpResourcesTool LS LSP
  NotebookRead ReadMcpResourceTool SendMessage TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoRead
  TodoWrite ToolSearch WebFetch WebSearch exit_plan_mode mcp__acp__BashOutput mcp__acp__KillBash mcp__acp__KillShell
`);
