// How each coding agent is started, and what its model would say to make it read, edit, run and delegate.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { aimedAt, firstBlock } from '../docs/pages.ts';
import { responseEvents, responseOf, typed } from '../support/provider-formats.ts';

export const call = (tool, args) => ({ calls: [{ tool, args }] });

export const claudeCode = {
  name: 'Claude Code',
  bin: 'claude',
  setUp: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'placeholder',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_TELEMETRY: '1',
  }),
  start: (prompt) => ['--print', prompt, '--permission-mode', 'default', '--allowedTools', 'Read,Edit,Bash,Agent'],
  resume: (prompt) => ['--continue', ...claudeCode.start(prompt)],

  isSubAgent: ({ body }) => !body.tools.some(({ name }) => name === 'ScheduleWakeup'),
  prompt: ({ body }) => [body.tools, body.system, ...body.messages],

  read: (path) => call('Read', { file_path: path }),
  edit: (path, before, after) => call('Edit', { file_path: path, old_string: before, new_string: after }),
  run: (command) => call('Bash', { command }),
  delegate: (prompt) => [call('Agent', { description: 'Find the fault', prompt, run_in_background: false })],
};

const QUIET_CODEX = `
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
sandbox_workspace_write.network_access = true
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.api_key_model_discovery = false
features.model_catalog_lookup = false
features.apps = false
features.plugins = false
features.remote_plugin = false
features.daemon_auto_start = false
features.daemon_updates = false
features.unbounded_connection_retries = false
`;

let serial = 0;
function namespaced(item) {
  const ids = { id: `item_${++serial}`, call_id: `call_of_the_script_${serial}` };
  return { raw: typed(responseEvents(responseOf([{ ...ids, status: 'completed', ...item }]))) };
}

const collaborate = (name, args) =>
  namespaced({ type: 'function_call', namespace: 'collaboration', name, arguments: JSON.stringify(args) });

function script(tool, argument) {
  const input = `text(await tools.${tool}(${JSON.stringify(argument)}));`;
  return namespaced({ type: 'custom_tool_call', namespace: 'functions', name: 'exec', input });
}

export const codex = {
  name: 'Codex',
  bin: 'codex',
  setUp(url, home) {
    mkdirSync(join(home, '.codex'));
    const documented = aimedAt(url, firstBlock('docs/clients/codex.md', 'toml'));
    writeFileSync(join(home, '.codex/config.toml'), QUIET_CODEX + documented);
    return { OPENAI_API_KEY: 'placeholder' };
  },
  start: (prompt) => ['exec', '--strict-config', '--skip-git-repo-check', prompt],
  resume: (prompt) => ['exec', 'resume', '--last', '--skip-git-repo-check', prompt],

  isSubAgent: ({ body }) => JSON.parse(body.client_metadata['x-codex-turn-metadata']).agent_name !== '/root',
  prompt: ({ body }) => [body.tools, body.instructions, ...body.input],

  read: (path) => codex.run(`cat ${path}`),
  edit: (path, before, after) =>
    script('apply_patch', `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`),
  run: (cmd) => script('exec_command', { cmd, login: false, yield_time_ms: 30_000 }),
  delegate: (message) => [
    collaborate('spawn_agent', { task_name: 'find_fault', message }),
    collaborate('wait_agent', { timeout_ms: 60_000 }),
  ],
};

export const AGENTS = [claudeCode, codex];
