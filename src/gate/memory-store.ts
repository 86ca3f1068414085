import { LRUCache } from 'lru-cache';
import { Keyring } from '../text/keyring.ts';
import type { Approval, ApprovalChoice, Commit, GateStore, Note } from './store.ts';

/** For one process that keeps no evidence itself: records only reach `onRecord`, and the rest ends with it. */
export class MemoryStore implements GateStore {
  readonly keyring: Keyring;
  readonly #approvals = new LRUCache<string, Approval>({ max: 10_000 });
  readonly #notes = new LRUCache<string, string>({
    maxSize: 64_000_000,
    sizeCalculation: (value) => value.length + 200,
  });

  constructor(keyring = new Keyring()) {
    this.keyring = keyring;
  }

  #find(tenant: string, id: string): Approval | undefined {
    const approval = this.#approvals.get(id);
    if (approval?.tenant !== tenant) return undefined;
    const open = approval.status === 'pending' || approval.status === 'approved';
    return open && Date.parse(approval.expires_at) <= Date.now()
      ? { ...approval, status: 'expired', payload: undefined }
      : approval;
  }

  async commit({ record, approvals, notes, redeems }: Commit): Promise<boolean> {
    const redeemed = redeems.flatMap((id) => this.#find(record.tenant, id) ?? []);
    if (redeemed.filter(({ status }) => status === 'approved').length < redeems.length) return false;
    for (const approval of redeemed) {
      this.#approvals.set(approval.id, { ...approval, status: 'released', released_at: record.at, payload: undefined });
    }
    for (const approval of approvals) this.#approvals.set(approval.id, approval);
    await this.remember(record.tenant, notes);
    return true;
  }

  async remember(tenant: string, notes: readonly Note[]): Promise<void> {
    for (const { kind, key, value } of notes) this.#notes.set(`${kind} ${key} ${tenant}`, value);
  }

  async notes(tenant: string, kind: string, keys: readonly string[]): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    for (const key of keys) {
      const value = this.#notes.get(`${kind} ${key} ${tenant}`);
      if (value !== undefined) values.set(key, value);
    }
    return values;
  }

  async approval(tenant: string, id: string): Promise<Approval | undefined> {
    return this.#find(tenant, id);
  }

  async openApprovals(tenant: string, keyId: string, conversation: string, limit: number): Promise<Approval[]> {
    return [...this.#approvals.keys()]
      .flatMap((id) => this.#find(tenant, id) ?? [])
      .filter(({ key_id, status }) => key_id === keyId && (status === 'pending' || status === 'approved'))
      .sort((a, b) => Number(b.conversation === conversation) - Number(a.conversation === conversation))
      .slice(0, limit);
  }

  async decideApproval(tenant: string, id: string, { status, by, edit }: ApprovalChoice): Promise<boolean> {
    const approval = this.#find(tenant, id);
    if (approval?.status !== 'pending' || !approval.payload) return false;
    const { payload } = approval;
    this.#approvals.set(id, {
      ...approval,
      status,
      decided_by: by,
      decided_at: new Date().toISOString(),
      edited: edit !== undefined,
      payload: status === 'approved' ? { ...payload, ...(edit && { call: edit, proposed: payload.call }) } : undefined,
    });
    return true;
  }
}
