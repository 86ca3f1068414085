import type { SignInMethods } from '#dist/admin/api-types.js';
import { Form, Input } from '../components/controls.tsx';
import { Problem } from '../components/states.tsx';
import { useAction, useResource } from '../hooks.ts';
import { Brand } from '../shell.tsx';
import { leaveForProvider, signIn } from '../sign-in-flow.ts';

export function SignIn({ problem: earlier }: { problem?: string }) {
  const { data: methods } = useResource<SignInMethods>('session/methods');
  const { busy, problem = earlier, run } = useAction();
  return (
    <main className="sign-in">
      <Brand />
      <div className="card stack">
        <h1>Sign in to the console</h1>
        <Problem message={problem} />
        {methods?.oidc && (
          <>
            <button type="button" className="primary" disabled={busy} onClick={() => run(leaveForProvider)}>
              Sign in with your organization
            </button>
            <p className="divider">or</p>
          </>
        )}
        <Form
          className="stack"
          onValues={({ secret = '' }) => run(() => signIn({ secret }).then(() => location.reload()))}
        >
          <Input
            label={methods?.token ? 'Key or admin token' : 'Key'}
            name="secret"
            type="password"
            placeholder="sluis_…"
            required
          />
          <button type="submit" className={methods?.oidc ? undefined : 'primary'} disabled={busy}>
            Sign in
          </button>
        </Form>
      </div>
      {methods?.token && (
        <p className="muted">
          On the gateway's machine, <code>sluis console</code> prints a link that signs you in.
        </p>
      )}
    </main>
  );
}
