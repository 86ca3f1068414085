import { type Expression, sql } from 'kysely';
import type { Action } from '../audit/action.ts';
import type { ToolCall } from '../conversation/types.ts';
import type { Approval, ApprovalChoice, ApprovalStatus } from '../gate/store.ts';
import { shorten } from '../text/inert.ts';
import type { Keyring } from '../text/keyring.ts';
import { redact } from '../text/secrets.ts';
import { approvalOf, OPEN, type StoredApproval, sealPayload, WITHOUT_PAYLOAD } from './approval-row.ts';
import type { ChainWriter } from './chains.ts';
import { type Database, indexable, type Session } from './database.ts';
import { inScope, olderThan, type Page, type Paging, pageOf, pageSize, type Scope } from './paging.ts';
import { precompile } from './statements.ts';

export type ApprovalFilter = Scope & Paging & { readonly status?: ApprovalStatus };

/** As the gate hashes a call, so that an edit can be matched with the record that released it. */
type HashCall = (tenant: string, call: ToolCall) => string;

const MAX_COMMENT = 2000;
const isOpen = sql<boolean>`status in (${sql.join(OPEN.map((status) => sql.lit(status)))})`;

/** An approval whose time is up counts as expired, whether or not a sweep has marked it. */
function hasStatus(status: ApprovalStatus | undefined) {
  const now = Date.now();
  if (status === undefined) return sql<boolean>`1 = 1`;
  if (status === 'expired') return sql<boolean>`(status = 'expired' or (${isOpen} and expires_at <= ${now}))`;
  if (OPEN.some((open) => open === status)) return sql<boolean>`status = ${status} and expires_at > ${now}`;
  // Settled approvals are many, so they are better found in the order of time than by the index on their status.
  return sql<boolean>`status || '' = ${status}`;
}

const actionOn = (approval: Approval, actor: string, verb: string, details: Action['details']): Action => ({
  tenant: approval.tenant,
  actor,
  action: `approval.${verb}`,
  subject: approval.id,
  details: { tool: approval.tool, record_id: approval.record_id, payload_hash: approval.payload_hash, ...details },
});

const noted = (comment: string | undefined) => comment && { comment: shorten(redact(comment), MAX_COMMENT) };

/** Held calls as reviewers see them. Creating and redeeming one is part of a commit. */
export class Approvals {
  readonly #db: Database;
  readonly #keyring: Keyring;
  readonly #writer: ChainWriter;
  readonly #hashCall: HashCall;
  readonly #selectOne;
  readonly #selectOpen;

  constructor(db: Database, keyring: Keyring, writer: ChainWriter, hashCall: HashCall) {
    this.#hashCall = hashCall;
    this.#db = db;
    this.#keyring = keyring;
    this.#writer = writer;
    const approvals = db.build.selectFrom('approvals');
    this.#selectOne = precompile(({ id }: { id: string }) => approvals.selectAll().where('id', '=', id));
    this.#selectOpen = precompile(
      (wanted: { tenant: string; keyId: string; conversation: string; now: number; limit: number }) =>
        approvals
          .select(WITHOUT_PAYLOAD)
          .where(isOpen)
          .where('tenant', '=', wanted.tenant)
          .where('key_id', '=', wanted.keyId)
          .where('expires_at', '>', wanted.now)
          .orderBy(sql`conversation = ${wanted.conversation}`, 'desc')
          .orderBy('created_at', 'desc')
          .limit(wanted.limit),
    );
  }

  /** With its payload, while it has one. */
  async get(id: string, { tenants }: Scope = {}): Promise<StoredApproval | undefined> {
    const [row] = await this.#db.rows(this.#selectOne({ id: indexable(id) }));
    return row && (!tenants || tenants.includes(row.tenant)) ? approvalOf(this.#keyring, row) : undefined;
  }

  async openFor(tenant: string, keyId: string, conversation: string, limit: number): Promise<StoredApproval[]> {
    const rows = await this.#db.rows(this.#selectOpen({ tenant, keyId, conversation, limit, now: Date.now() }));
    return rows.map((row) => approvalOf(this.#keyring, row));
  }

  /** Newest first, without payloads. */
  async list(filter: ApprovalFilter = {}): Promise<Page<StoredApproval>> {
    const size = pageSize(filter);
    const rows = await this.#db.background.rows(
      this.#db.build
        .selectFrom('approvals')
        .select(WITHOUT_PAYLOAD)
        .where(inScope(this.#db, filter))
        .where(hasStatus(filter.status))
        .where(olderThan({ created_at: 'number', id: 'string' }, filter.cursor))
        .orderBy('created_at', 'desc')
        .orderBy('id', 'desc')
        .limit(size + 1),
    );
    return pageOf(
      rows,
      size,
      (row) => [row.created_at, row.id],
      (row) => approvalOf(this.#keyring, row),
    );
  }

  /**
   * False unless the approval is pending and, for an approval, escalated to exactly `role` (by default to none).
   * An edit is stored unchecked: reviewers go through `review`.
   */
  async decide(tenant: string, id: string, choice: ApprovalChoice, role?: string): Promise<boolean> {
    return this.#changePending(tenant, id, async (session, approval) => {
      const { status, by, comment } = choice;
      const edit = status === 'approved' ? choice.edit : undefined;
      if (status === 'approved' && approval.escalated_to !== role) return [];
      const held = approval.payload;
      const edited = edit && held && sealPayload(this.#keyring, approval, { ...held, call: edit, proposed: held.call });
      await session.rows(
        this.#update(id).set({
          status,
          decided_by: by,
          decided_at: Date.now(),
          ...(edited && { payload: edited, edited: 1 }),
          ...(status === 'rejected' && { payload: null }),
        }),
      );
      const details = { ...noted(comment), ...(edit && { edit_hash: this.#hashCall(tenant, edit) }) };
      const verb = status === 'approved' ? 'approve' : 'reject';
      return [actionOn(approval, by, edit ? 'edit' : verb, details)];
    });
  }

  /** False unless the approval is pending. */
  escalate(tenant: string, id: string, step: { to: string; by: string; comment?: string }): Promise<boolean> {
    return this.#changePending(tenant, id, async (session, approval) => {
      await session.rows(this.#update(id).set({ escalated_to: step.to }));
      return [actionOn(approval, step.by, 'escalate', { to: step.to, ...noted(step.comment) })];
    });
  }

  /** Revokes every pending or approved call that was held under a bundle. Resolves to their number. */
  revokeBundle(bundle: string, actor: string, scope: Scope = {}): Promise<number> {
    const which = sql<boolean>`${isOpen} and bundle = ${bundle} and expires_at > ${Date.now()} and ${inScope(this.#db, scope)}`;
    return this.#end('revoked', which, (approval) => actionOn(approval, actor, 'revoke', { bundle }));
  }

  /** Marks and records what has run out of time, and erases its payload. */
  async expire(): Promise<void> {
    const isDue = sql<boolean>`${isOpen} and expires_at <= ${Date.now()}`;
    const due = await this.#db.rows(this.#db.build.selectFrom('approvals').select('id').where(isDue).limit(1));
    if (due.length > 0) await this.#end('expired', isDue, (approval) => actionOn(approval, 'expiry', 'expire', {}));
  }

  #end(status: ApprovalStatus, which: Expression<boolean>, action: (approval: Approval) => Action): Promise<number> {
    const update = this.#db.build.updateTable('approvals').set({ status, payload: null }).where(which);
    return this.#writer.act(async (session) => {
      const rows = await session.rows(update.returning(WITHOUT_PAYLOAD));
      return rows.map((row) => action(approvalOf(this.#keyring, row)));
    });
  }

  #update(id: string) {
    return this.#db.build.updateTable('approvals').where('id', '=', id);
  }

  async #changePending(
    tenant: string,
    id: string,
    change: (session: Session, approval: StoredApproval) => Promise<Action[]>,
  ): Promise<boolean> {
    const select = this.#db.build.selectFrom('approvals').selectAll().where('id', '=', id).where('tenant', '=', tenant);
    const actions = await this.#writer.act(async (session) => {
      const [row] = await session.rows(this.#db.locked(select));
      const approval = row && approvalOf(this.#keyring, row);
      return approval?.status === 'pending' ? change(session, approval) : [];
    });
    return actions > 0;
  }
}
