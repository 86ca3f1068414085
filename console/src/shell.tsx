import { type ReactNode, useEffect } from 'react';
import type { Approval, Page } from '#dist/admin/api-types.js';
import { Exact } from './components/exact.tsx';
import { Icon, type IconName } from './components/icon.tsx';
import { formatTenants } from './format.ts';
import { useAction, useResource } from './hooks.ts';
import logo from './logo.svg';
import { Link } from './router.tsx';
import { useSession } from './session.ts';
import { signOut } from './sign-in-flow.ts';

export type Section = { readonly path: string; readonly title: string; readonly icon: IconName };

export const Brand = () => (
  <span className="brand">
    <img src={logo} alt="" width={28} height={28} />
    sluis
  </span>
);

function Account() {
  const { name, grants } = useSession();
  const { run } = useAction();
  return (
    <div className="account">
      <div>
        <strong>
          <Exact text={name.replace(/^oidc:/, '').replace(/^(?:sign_in_link|admin_token)$/, 'Administrator')} />
        </strong>
        <small>{grants.map(({ role, tenants }) => `${role}, ${formatTenants(tenants)}`).join('; ')}</small>
      </div>
      <button type="button" className="quiet" aria-label="Sign out" title="Sign out" onClick={() => run(signOut)}>
        <Icon name="leave" />
      </button>
    </div>
  );
}

type Props = { sections: readonly Section[]; current?: Section; children: ReactNode };

export function Shell({ sections, current, children }: Props) {
  const { mode, without } = useSession().gateway;
  const { data } = useResource<Page<Approval>>('approvals?status=pending', { live: true });
  const waiting = data?.items.length ? `${data.items.length}${data.next ? '+' : ''}` : undefined;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${current?.title ?? 'Not found'} · sluis`;
  }, [waiting, current]);

  return (
    <div className="shell">
      <header className="sidebar">
        <Brand />
        <nav aria-label="Sections">
          {sections.map((section) => (
            <Link key={section.path} to={section.path} aria-current={section === current ? 'page' : undefined}>
              <Icon name={section.icon} />
              {section.title}
              {section.path === 'approvals' && waiting && <span className="count">{waiting}</span>}
            </Link>
          ))}
        </nav>
        <Account />
      </header>
      <main>
        {mode === 'report' && <p className="banner">Report mode: sluis decides and records, but stops nothing.</p>}
        {without.length > 0 && <p className="banner">This gateway runs without: {without.join(', ')}.</p>}
        {children}
      </main>
    </div>
  );
}
