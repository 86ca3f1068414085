// Records and approvals shaped as the gate writes them, for the store's tests and its benchmark.
import { randomUUID } from 'node:crypto';
import { newRecordId } from '../../src/audit/action.ts';

export const randomHash = () => randomUUID().replaceAll('-', '');

export const item = (fields = {}) => ({
  context_id: 'ctx_1',
  source_type: 'tool_result',
  source_system: 'inbox',
  source_uri: null,
  owner_team: null,
  tenant_id: 'acme',
  retrieval_query: null,
  retrieval_score: null,
  retrieved_at: null,
  trust_class: 'inbound_message',
  review_status: 'unreviewed',
  content_hash: randomHash(),
  scan: 'clean',
  risk_score: 0,
  indicators: [],
  isolated: true,
  ...fields,
});

const decision = (kind) => ({
  kind,
  policy_version: 'default@0123456789ab',
  reasons: [{ code: kind === 'allow' ? 'RULE_MATCHED' : 'DESTINATION_UNGROUNDED', message: 'A rule decided.' }],
});

export const recordedCall = (tool, kind = 'allow') => ({
  tool,
  payload_hash: randomHash(),
  decision: decision(kind),
  facts: { call: { tool, impact: 'read' }, requested: true, grounded: true, origins: [], flows: [] },
  released: kind === 'allow',
});

export const record = (fields = {}) => ({
  type: 'decision',
  id: newRecordId(fields.at && Date.parse(fields.at)),
  at: new Date().toISOString(),
  tenant: 'acme',
  retention_class: 'standard',
  application: 'support',
  environment: 'production',
  user: null,
  key_id: 'key_000000000001',
  conversation: randomHash(),
  previous_id: null,
  items: [item()],
  route: 'chat',
  provider: 'openai',
  model_requested: 'small',
  model_used: 'small-1',
  policy_version: 'default@0123456789ab',
  tools_hash: randomHash(),
  prompt_hash: randomHash(),
  mode: 'enforce',
  without: [],
  risk_score: 0,
  calls: [recordedCall('search_docs')],
  answer_findings: [],
  usage: { input_tokens: 100, output_tokens: 10 },
  cost_usd: 0.25,
  outcome: 'allowed',
  ...fields,
});

export const commitOf = (fields = {}, rest = {}) => ({
  record: record(fields),
  durable: false,
  approvals: [],
  notes: [],
  redeems: [],
  ...rest,
});

export const approval = (fields = {}) => ({
  id: `apr_${randomHash().slice(0, 24)}`,
  tenant: 'acme',
  application: 'support',
  key_id: 'key_000000000001',
  user: null,
  conversation: 'talk',
  history: { length: 3, hash: randomHash() },
  tool: 'send_email',
  payload_hash: randomHash(),
  decision: decision('confirm'),
  record_id: newRecordId(),
  created_at: new Date().toISOString(),
  expires_at: new Date(Date.now() + 3_600_000).toISOString(),
  status: 'pending',
  payload: {
    call: { id: 'c1', tool: 'send_email', raw: '{"body":"MARKER"}', args: { body: 'MARKER' }, shape: 'function' },
  },
  ...fields,
});
