// What recorded traffic shows to be unprotected.
import type { DecisionRecord } from '../audit/types.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { profileTool } from '../authorize/profiles/profile.ts';
import type { ToolDefinition } from '../conversation/types.ts';
import type { Store } from '../store/open.ts';
import type { Check } from './check.ts';

const MAX_RECORDS = 5000;
const MAX_NAMED = 10;
const MAX_TOOL_LISTS = 100;
/** An application has a handful of prompts. With more, something is being pasted into them. */
const MIN_CHANGING_PROMPTS = 5;

const list = (names: Iterable<string>): string => {
  const all = [...new Set(names)].sort();
  return all.slice(0, MAX_NAMED).join(', ') + (all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '');
};

async function latest(store: Store): Promise<DecisionRecord[]> {
  const records: DecisionRecord[] = [];
  for (let cursor: string | undefined; records.length < MAX_RECORDS; ) {
    const { items, next } = await store.records.search({ limit: 1000, cursor });
    records.push(...items.filter((record) => record.type === 'decision'));
    if (!next) break;
    cursor = next;
  }
  return records;
}

function changingPrompts(records: readonly DecisionRecord[]): string[] {
  const prompts = new Map<string, Set<string>>();
  for (const { application, prompt_hash } of records)
    prompts.set(application, (prompts.get(application) ?? new Set()).add(prompt_hash));
  return [...prompts].filter(([, { size }]) => size >= MIN_CHANGING_PROMPTS).map(([application]) => application);
}

async function guessedTools(store: Store, policy: Policy, records: readonly DecisionRecord[]): Promise<string[]> {
  const guessed: string[] = [];
  const lists = new Map(records.map(({ tools_hash, tenant }) => [tools_hash, tenant]));
  for (const [hash, tenant] of [...lists].slice(0, MAX_TOOL_LISTS)) {
    const tools: ToolDefinition[] = JSON.parse((await store.notes(tenant, 'tools', [hash])).get(hash) ?? '[]');
    guessed.push(
      ...tools.filter((tool) => profileTool(tool, policy.tools).basis === 'guessed').map(({ name }) => name),
    );
  }
  return guessed;
}

export async function checkTraffic(store: Store, policy: Policy): Promise<Check[]> {
  const records = await latest(store);
  const applications = (test: (item: DecisionRecord['items'][number]) => boolean) =>
    records.filter(({ items }) => items.some(test)).map(({ application }) => application);
  const findings: readonly (readonly [readonly string[], (names: string) => string])[] = [
    [
      changingPrompts(records),
      (names) =>
        `The system text of ${names} keeps changing. If passages are pasted there, they have the developer's authority: mark them (docs/rag.md).`,
    ],
    [
      applications(
        ({ source_type, scan }) => source_type === 'system_message' && (scan === 'suspicious' || scan === 'malicious'),
      ),
      (names) => `The scanner flagged the system text of ${names}, which suggests an unmarked passage.`,
    ],
    [
      applications(({ source_type }) => source_type === 'unlocated_passage'),
      (names) => `${names} declared passages that stand in no message. Declare the text exactly as it is pasted.`,
    ],
    [
      await guessedTools(store, policy, records),
      (names) =>
        `These tools have a guessed profile: ${names}. Give their impact under tools in the policy; \`sluis policy suggest\` drafts it.`,
    ],
    [
      applications(({ scan }) => scan === 'unscanned' || scan === 'failed'),
      (names) =>
        `${names} sent content that could not be scanned, such as images without OCR. It was treated as untrusted.`,
    ],
    [
      records.filter(({ usage, cost_usd }) => usage && cost_usd === null).map(({ model_used }) => `${model_used}`),
      (names) => `No price is known for ${names}, so budgets do not count it. Add it under prices.`,
    ],
  ];
  const gaps = findings.filter(([names]) => names.length > 0);
  if (gaps.length > 0)
    return gaps.map(([names, say]) => ({ area: 'traffic', status: 'gap', message: say(list(names)) }));
  const message = records.length === 0 ? 'None is recorded yet.' : `The latest ${records.length} records show no gap.`;
  return [{ area: 'traffic', status: 'ok', message }];
}
