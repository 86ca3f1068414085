import { type ComponentType, useEffect } from 'react';
import type { Session } from '#dist/admin/api-types.js';
import { changes } from './api.ts';
import { Empty } from './components/states.tsx';
import { useResource } from './hooks.ts';
import { Evaluations } from './pages/evaluations.tsx';
import { Inbox } from './pages/inbox/inbox.tsx';
import { Keys } from './pages/keys/keys.tsx';
import { OverviewPage } from './pages/overview/overview.tsx';
import { PolicyPage } from './pages/policy/policy.tsx';
import { RolloutPage } from './pages/rollout/rollout.tsx';
import { SignIn } from './pages/sign-in.tsx';
import { TracePage } from './pages/trace/trace.tsx';
import { usePlace } from './router.tsx';
import { isAdmin, SessionContext, seesAllTenants } from './session.ts';
import { type Section, Shell } from './shell.tsx';

const SECTIONS: readonly (Section & { Page: ComponentType; isFor?(session: Session): boolean })[] = [
  { path: 'approvals', title: 'Inbox', icon: 'inbox', Page: Inbox },
  { path: 'trace', title: 'Trace', icon: 'trace', Page: TracePage },
  { path: 'overview', title: 'Overview', icon: 'chart', Page: OverviewPage },
  { path: 'policy', title: 'Policy', icon: 'policy', Page: PolicyPage },
  { path: 'keys', title: 'Keys', icon: 'key', Page: Keys, isFor: isAdmin },
  { path: 'evaluations', title: 'Evaluations', icon: 'flask', Page: Evaluations, isFor: seesAllTenants },
  { path: 'rollout', title: 'Rollout', icon: 'steps', Page: RolloutPage, isFor: seesAllTenants },
];

const Missing = () => (
  <div className="page">
    <h1>Not found</h1>
    <Empty icon="question" title="There is no such page, or your role does not include it." />
  </div>
);

export function App({ signInProblem }: { signInProblem?: string }) {
  const { data: session, error } = useResource<Session>('session');
  const path = usePlace().section || 'approvals';
  const signedIn = session !== undefined;
  useEffect(() => {
    if (!signedIn) return undefined;
    const reload = () => location.reload();
    changes.addEventListener('signed-out', reload);
    return () => changes.removeEventListener('signed-out', reload);
  }, [signedIn]);

  if (!session) return error ? <SignIn problem={error.status === 401 ? signInProblem : error.message} /> : null;
  const sections = SECTIONS.filter(({ isFor }) => isFor?.(session) ?? true);
  const current = sections.find((section) => section.path === path);
  const Page = current?.Page ?? Missing;
  return (
    <SessionContext value={session}>
      <Shell sections={sections} current={current}>
        <Page />
      </Shell>
    </SessionContext>
  );
}
