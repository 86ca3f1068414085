// The admin API's answers, as the console reads them.
import type { z } from 'zod';
import type { heldCall, origin } from './held-call.ts';
import type { approval, approvalDetail } from './routes/approvals.ts';
import type { evaluation } from './routes/evaluations.ts';
import type { createdKey, key } from './routes/keys.ts';
import type { overview } from './routes/overview.ts';
import type { explanation, policyView } from './routes/policy.ts';
import type { incident, rollout } from './routes/rollout.ts';
import type { oidcStart, session, signedIn, signInMethods } from './routes/session.ts';
import type { decision } from './schemas.ts';

export type { AuditRecord, DecisionRecord, Outcome, RecordedCall, RecordedItem } from '../audit/types.ts';
export type { Page } from '../store/paging.ts';
export type { Credential } from './routes/session.ts';

export type Approval = z.output<typeof approval>;
export type ApprovalDetail = z.output<typeof approvalDetail>;
export type HeldCall = z.output<typeof heldCall>;
export type Origin = z.output<typeof origin>;
export type Decision = z.output<typeof decision>;
export type Evaluation = z.output<typeof evaluation>;
export type Key = z.output<typeof key>;
export type CreatedKey = z.output<typeof createdKey>;
export type Overview = z.output<typeof overview>;
export type PolicyView = z.output<typeof policyView>;
export type Explanation = z.output<typeof explanation>;
export type Rollout = z.output<typeof rollout>;
export type Incident = z.output<typeof incident>;
export type Session = z.output<typeof session>;
export type SignInMethods = z.output<typeof signInMethods>;
export type SignedIn = z.output<typeof signedIn>;
export type OidcStart = z.output<typeof oidcStart>;
