export type { AuditRecord, DecisionRecord } from './audit/types.ts';
export { defaultPolicy, loadPolicy, parsePolicy } from './authorize/policy/load.ts';
export type { Policy } from './authorize/policy/types.ts';
export type { Decision, Reason, ToolPolicy } from './authorize/types.ts';
export type { ScanResult } from './conversation/items.ts';
export type { CallInput, Message, ToolInput } from './conversation/messages.ts';
export type { Caller, Passage, Provenance, TrustClass } from './conversation/types.ts';
export { type ErrorCode, SluisError } from './errors.ts';
export type { WithheldCall } from './gate/notice.ts';
export type { GateStore } from './gate/store.ts';
export { compile } from './library/compile.ts';
export {
  type Authorization,
  createFirewall,
  type Firewall,
  type FirewallOptions,
  type InspectInput,
  type Inspection,
} from './library/firewall.ts';
export { tag } from './provenance/tag.ts';
export { scanText } from './scan/scanner.ts';
export type { Scanner } from './scan/types.ts';
export { createCanary } from './text/canary.ts';
