import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { loadPolicy } from '../../authorize/policy/load.ts';
import type { ToolOutlook } from '../../authorize/tool-policy.ts';
import type { Decision } from '../../authorize/types.ts';
import { type Caller, USER_TRUST } from '../../conversation/types.ts';
import type { PromptItem } from '../../library/firewall.ts';
import { readTextFile } from '../../text/files.ts';
import { shorten, visible } from '../../text/inert.ts';
import type { ExplainedCall } from '../../workbench/explain.ts';
import { jsonOption, policyOption } from '../options.ts';
import { formatTable, printJson } from '../print.ts';

type Options = { policy: string; userTrust: Caller['user_trust']; json?: true };

const indent = (lines: string): string => lines.replace(/^/gm, '  ');
const excerpt = (value: string): string => shorten(value.slice(0, 200).replace(/\s+/g, ' '), 60);

export const formatReasons = ({ reasons }: Decision): string =>
  reasons
    .map(({ code, message, rule_id }) => visible(`  ${code}${rule_id ? ` (${rule_id})` : ''}: ${message}`))
    .join('\n');

function itemRow({ context_id, trust_class, source_system, scan, content }: PromptItem): string[] {
  const result = scan?.status === 'scanned' ? scan.scan_result : (scan?.status ?? '-');
  return [context_id, trust_class, source_system, result, excerpt(content)];
}

function toolRow({ tool, profile, decision }: ToolOutlook): string[] {
  const steering = Object.entries(profile.arguments).filter(([, role]) => role !== 'option' && role !== 'content');
  const roles = steering.map(([argument, role]) => `${argument}: ${role}`).join(', ');
  return [tool, profile.impact, profile.basis, decision.kind, shorten(roles, 80)];
}

function formatCall({ tool, decision, origins, facts }: ExplainedCall): string {
  const { impact, consequential } = facts.call;
  const asked = `${facts.requested ? '' : 'not '}asked for, ${facts.grounded ? '' : 'not '}grounded`;
  const head = `${visible(tool)}: ${decision.kind} (${consequential ? `${impact}, ${asked}` : impact})`;
  const rows = origins.map(({ argument, role, value, origin, context_id }) => [
    argument,
    role,
    excerpt(value),
    context_id ? `${origin}, from ${context_id}` : origin,
  ]);
  return [head, formatReasons(decision), ...(rows.length > 0 ? [indent(formatTable(rows))] : [])].join('\n');
}

async function run(file: string, { policy, userTrust, json }: Options): Promise<void> {
  const { explain } = await import('../../workbench/explain.ts');
  const { readPasted } = await import('../../workbench/pasted.ts');
  const conversation =
    file === '-' ? readPasted(await text(process.stdin), 'stdin') : readPasted(readTextFile(file), file);
  const explanation = await explain(loadPolicy(policy), conversation, { user_trust: userTrust });
  const { policy_version, items, tools, calls } = explanation;
  if (calls.some(({ decision }) => decision.kind !== 'allow')) process.exitCode = 1;
  if (json) return printJson(explanation);
  const sections = [
    `Policy ${policy_version}`,
    formatTable([['ITEM', 'TRUST CLASS', 'SOURCE', 'SCAN', 'TEXT'], ...items.map(itemRow)]),
    formatTable([['TOOL', 'IMPACT', 'BASIS', 'BEFORE ARGUMENTS', 'STEERED BY'], ...tools.map(toolRow)]),
    ...(calls.length > 0 ? calls.map(formatCall) : ['The conversation holds no call.']),
  ];
  console.log(sections.join('\n\n'));
}

export function defineExplain(command: Command): void {
  command
    .description("show a conversation's items, its tools' profiles and the decision on each call")
    .argument('<file>', 'a request body or a list of messages, in JSON or YAML; - for standard input')
    .addOption(policyOption().default('default'))
    .addOption(
      new Option('--user-trust <trust>', 'who speaks in the user role').choices(USER_TRUST).default('authenticated'),
    )
    .addOption(jsonOption())
    .action(run);
}
