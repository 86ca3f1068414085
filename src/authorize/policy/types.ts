import type { Indicator } from '../../conversation/items.ts';
import type { TrustClass } from '../../conversation/types.ts';
import type { Tier } from '../../scan/types.ts';
import type { ToolOverride } from '../profiles/types.ts';
import type { Facts } from '../types.ts';

export type Condition = {
  readonly source: string;
  /** It needs the arguments themselves, which a tool list lacks and a record masks. */
  readonly readsArguments: boolean;
  /** It may read the scanner's score, which is above zero for clean text too. */
  readonly readsScore: boolean;
  /** Throws when the facts lack what it reads. */
  holds(facts: Facts): boolean;
};

/** The three lists hold patterns of tool names. */
export type Rule = {
  readonly id: string;
  readonly when?: Condition;
  readonly allow: readonly string[];
  readonly require_confirmation: readonly string[];
  readonly deny: readonly string[];
  readonly code: string;
  readonly reason?: string;
  /** The decision names this rule whenever it matches, even if a stricter one wins. */
  readonly log?: 'policy_outcome';
};

/** A bound that holds whatever the rules allow. */
export type Limit = {
  readonly id: string;
  readonly tools: readonly string[];
  readonly max_amount?: number;
  readonly max_total?: number;
  readonly max_calls?: number;
  readonly only_to?: readonly string[];
  readonly otherwise: 'require_confirmation' | 'deny';
};

/** A checked policy with every default filled in. Plain settings keep the file's spelling. */
export type Policy = {
  readonly name: string;
  /** The name and a content hash. */
  readonly version: string;
  /** The file's text. */
  readonly source: string;
  /** The file's own rules, its preset's, then the default's. The first layer with a matching rule decides. */
  readonly layers: readonly (readonly Rule[])[];
  readonly limits: readonly Limit[];
  /** By name pattern. `trust_class` is what a tool's results count as. */
  readonly tools: Readonly<Record<string, ToolOverride & { readonly trust_class?: TrustClass }>>;
  /** By pattern of `source_system`, the class that such items get. Only policy raises trust. */
  readonly sources: Readonly<Record<string, { readonly trust_class: TrustClass }>>;
  readonly passages: {
    readonly delimiters: readonly { readonly open: string; readonly close?: string }[];
    /** Prompt templates with `{{name}}` slots. All else in a message of that role is a passage. */
    readonly templates: readonly { readonly role: 'system' | 'user'; readonly text: string }[];
  };
  /** Values may come from a source that the user named for the purpose. */
  readonly delegation: boolean;
  /** Patterns of hosts and addresses that count as grounded. They make no flow safe. */
  readonly destinations: readonly string[];
  /** On an `unattended` key, and through doors that see no request: the tools that count as asked for. */
  readonly expected_actions: readonly string[];
  /** Strings that must never leave, beside those in the built-in canary format. */
  readonly canaries: readonly string[];
  readonly scanner: {
    readonly tiers: readonly Tier[];
    /** What happens to a `malicious` item beyond the friction that rules add. */
    readonly on_malicious: 'keep' | 'cut' | 'refuse';
    /** The model for requests that hold a flagged item. */
    readonly safer_model?: string;
    readonly exceptions: readonly {
      readonly indicator: Indicator;
      readonly source?: string;
      readonly content_hash?: string;
    }[];
  };
  readonly answers: { readonly allowed_hosts: readonly string[]; readonly protect_system_prompt: boolean };
  /** By provider name, the only trust classes that it may see. */
  readonly providers: Readonly<Record<string, { readonly trust_classes: readonly TrustClass[] }>>;
  /** Patterns of server names. */
  readonly mcp: Readonly<Record<'trusted_servers' | 'sampling' | 'elicitation', readonly string[]>>;
  /** `wait` and `expires` in seconds. */
  readonly approvals: { readonly wait: number; readonly expires: number; readonly max_pending: number };
  /** Which withheld calls the model is told about, beside those that break their schema, and how often. */
  readonly feedback: { readonly on: readonly ('deny' | 'confirm')[]; readonly max_rounds: number };
  readonly audit: { readonly log_level: 'decisions' | 'transcript'; readonly retention_class: string };
};
