import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { finishSignIn } from './sign-in-flow.ts';
import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/inbox.css';
import './styles/trace.css';
import './styles/pages.css';

// A link pasted over the sign-in page changes only the fragment, which loads nothing by itself.
addEventListener('hashchange', () => location.pathname.endsWith('/sign-in') && location.reload());

const problem = await finishSignIn();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App signInProblem={problem} />);
