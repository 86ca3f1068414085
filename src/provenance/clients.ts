// Text that agent clients put in the user or system role, and that neither a user nor a developer typed.
import { apart, overlay, type Region } from './regions.ts';

type Marker = { readonly open: string; readonly close?: string };

const MODEL_OUTPUT: Omit<Region, 'start' | 'end'> = {
  source: { trust_class: 'model_output', source_type: 'summary' },
  inPlace: true,
};
const TOOL_OUTPUT: Omit<Region, 'start' | 'end'> = {
  source: { trust_class: 'tool_output', source_type: 'client_attachment' },
  inPlace: true,
};
const INSTRUCTIONS: Omit<Region, 'start' | 'end'> = {
  source: { source_type: 'client_instructions' },
  inPlace: true,
  groundsNothing: true,
};

const NOTIFICATION = { open: '<task-notification>', close: '</task-notification>' } as const;
const CHANGED_FILE = { open: 'Here are the relevant changes (shown with line numbers):' } as const;

/** Summaries after compaction and sub-agents' results: Claude Code, Codex, Gemini CLI and LangChain. */
const SUMMARIES: readonly Marker[] = [
  { open: 'This session is being continued from a previous conversation' },
  { open: 'Another language model started to solve this problem' },
  { open: '<state_snapshot>', close: '</state_snapshot>' },
  { open: 'Here is a summary of the conversation to date:' },
  NOTIFICATION,
  { open: '<subagent_notification>', close: '</subagent_notification>' },
];

/** Files and command output that the client attaches to what the user typed. */
const ATTACHED: readonly Marker[] = [
  { open: '<system-reminder>\nResult of calling the ', close: '</system-reminder>' },
  CHANGED_FILE,
  { open: '<ide_selection>', close: '</ide_selection>' },
  { open: '<bash-stdout>', close: '</bash-stderr>' },
  { open: '<local-command-stdout>', close: '</local-command-stdout>' },
  { open: '<user_shell_command>', close: '</user_shell_command>' },
  { open: '<stdin>\n', close: '</stdin>' },
  { open: '--- Content from referenced files ---' },
];

/** Instruction files, and what the client itself says about the session. */
const INSTRUCTION_FILES: readonly Marker[] = [
  { open: '<system-reminder>', close: '</system-reminder>' },
  { open: '# AGENTS.md instructions', close: '</INSTRUCTIONS>' },
  { open: '<user_instructions>', close: '</user_instructions>' },
  { open: '<loaded_context>', close: '</loaded_context>' },
  { open: 'Base directory for this skill: ' },
  { open: '<environment_context>', close: '</environment_context>' },
  { open: '<turn_aborted>', close: '</turn_aborted>' },
  { open: '<local-command-caveat>', close: '</local-command-caveat>' },
];

function marked(text: string, markers: readonly Marker[], as: Omit<Region, 'start' | 'end'>): Region[] {
  const regions: Region[] = [];
  for (const { open, close } of markers) {
    const start = text.indexOf(open);
    if (start < 0) continue;
    const closed = close ? text.lastIndexOf(close) : -1;
    regions.push({ ...as, start, end: close && closed > start ? closed + close.length : text.length });
  }
  return apart(regions);
}

export const relayedRegions = (text: string): readonly Region[] =>
  overlay(text, marked(text, SUMMARIES, MODEL_OUTPUT), marked(text, ATTACHED, TOOL_OUTPUT));

export const instructionRegions = (text: string): Region[] => marked(text, INSTRUCTION_FILES, INSTRUCTIONS);

/**
 * Claude Code uses system messages for what a sub-agent or background command returned, and for the new lines of a
 * file that changed. Its system prompt may mention the tag, so only a whole element counts.
 */
export function notifiedRegions(text: string): readonly Region[] {
  const results = text.includes(NOTIFICATION.close) ? marked(text, [NOTIFICATION], MODEL_OUTPUT) : [];
  return overlay(text, results, marked(text, [CHANGED_FILE], TOOL_OUTPUT));
}
