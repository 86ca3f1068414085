// A turn of the gate as plain data, for the library and the decision API.
import { toolPolicy } from '../authorize/judge.ts';
import type { ArgumentOrigin } from '../authorize/origins/types.ts';
import type { Policy } from '../authorize/policy/types.ts';
import type { Decision, ToolPolicy } from '../authorize/types.ts';
import type { ScanOutcome } from '../conversation/items.ts';
import type { Conversation, Part, Provenance, ToolDefinition } from '../conversation/types.ts';
import type { Ruling } from '../gate/ruling.ts';
import type { Turn } from '../gate/turn.ts';
import { editedText } from '../protocols/shared/reader.ts';

export type PromptItem = Provenance & {
  readonly role: Part['role'];
  readonly content: string;
  readonly scan?: ScanOutcome;
};

/** What the request side found. */
export type Findings = {
  readonly prompt_context: readonly PromptItem[];
  readonly tool_policy: ToolPolicy;
  readonly audit_policy: Policy['audit'] & { readonly policy_version: string };
};

export type Inspection = Findings & {
  /** What the model may see: untrusted text wrapped, and passages out of the system text. */
  readonly prompt: {
    readonly model: string;
    readonly parts: readonly Part[];
    readonly tools: readonly ToolDefinition[];
  };
};

export type CallVerdict = Decision & { readonly origins: readonly ArgumentOrigin[] };

export function findingsOf({ situation }: Turn): Findings {
  const { items, policy } = situation;
  return {
    prompt_context: items.map(({ provenance, part, text, scan }) => ({
      ...provenance,
      role: part.role,
      content: text,
      scan,
    })),
    tool_policy: toolPolicy(situation),
    audit_policy: { ...policy.audit, policy_version: policy.version },
  };
}

export function promptOf({ model, parts, tools }: Conversation, { edits }: Turn): Inspection['prompt'] {
  const texts = new Map(edits.texts.map((edit) => [edit.part, editedText(edit)]));
  const edited = parts.map((part) => ({ ...part, text: texts.get(part) ?? part.text }));
  if (edits.leadingUserText) {
    const first = edited.findIndex(({ role }) => role !== 'system');
    edited.splice(first < 0 ? edited.length : first, 0, {
      role: 'user',
      kind: 'text',
      text: edits.leadingUserText,
      turn: -1,
    });
  }
  return {
    model: edits.model ?? model,
    parts: edited,
    tools: tools.filter(({ name }) => !edits.removedTools.includes(name)),
  };
}

/** A call that a reviewer approved reads as allowed. */
export const verdictOf = ({ decision, facts, release, approval }: Ruling): CallVerdict => ({
  ...decision,
  kind: release && approval ? 'allow' : decision.kind,
  origins: facts.origins,
});
