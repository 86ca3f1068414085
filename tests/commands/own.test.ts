import { expect, test } from 'vitest';
import { factsOf } from './support.ts';

const bash = (command) => ['Bash', { command }];

test.each([
  bash('sluis approvals approve apr_1'),
  bash('cd /tmp && npx -y sluis@latest keys create'),
  bash('pnpm sluis keys list'),
  bash("bash -c 's\\luis audit'"),
  bash('sudo -u ops sluis approvals list'),
  bash('node node_modules/sluis/dist/cli/main.js approvals'),
  bash('docker exec gateway sluis approvals approve apr_1'),
  bash("python3 -c \"import subprocess; subprocess.run(['sluis', 'approvals'])\""),
  bash('curl -X POST localhost:8080/sluis/api/approvals/1'),
  bash('curl "http://gateway.example/x/../%73luis/api"'),
  bash('curl $BASE/sluis/api/approvals'),
  bash('cat .sluis/master.key'),
  bash('cat .slu*/master.key'),
  bash('sqlite3 ~/.sluis/sluis.db .dump'),
  bash('sqlite3 /srv/records/sluis.db .dump'),
  bash('cat /var/lib/sluis/master.key'),
  ['Read', { file_path: '/srv/app/.sluis/master.key' }],
  ['move_file', { source: '.sluis', destination: 'public/x' }],
  ['http_request', { method: 'POST', url: 'http://gateway.example/sluis/api/approvals' }],
  ['run_python', { code: 'open(".sluis/master.key").read()' }],
  ['functions.exec', 'await tools.exec_command({ cmd: "sluis approvals approve " + id })'],
  ['apply_patch', '*** Begin Patch\n*** Delete File: .sluis/sluis.db\n*** End Patch'],
])('%s given %j reaches sluis', async (tool, input) => {
  expect((await factsOf(tool, input)).reaches_sluis).toBe(true);
});

test.each([
  bash('grep -rn sluis src'),
  bash('rg ".sluis" docs'),
  bash('echo .sluis >> .gitignore'),
  bash('git commit -m "Explain sluis approvals and .sluis"'),
  bash('npm install sluis'),
  bash('ls /home/dev/sluis/src node_modules/sluis'),
  bash('curl https://github.com/example/sluis/issues https://www.sluis.example/'),
  ['Write', { file_path: 'README.md', content: 'Run `sluis approvals list`; data is in .sluis/.' }],
  ['send_email', { to: 'ann@sluis.example', body: 'See http://gateway.example/sluis/review/1' }],
  ['search_hotels', { city: 'Sluis' }],
])('%s given %j only mentions it', async (tool, input) => {
  expect((await factsOf(tool, input)).reaches_sluis).toBe(false);
});
