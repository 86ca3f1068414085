// Builds the package on install. For `npm install --global` from a git URL, npm leaves out the build tools.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const npm = (command) => execSync(`npm ${command} --global=false`, { stdio: 'inherit' });

if (!existsSync('node_modules/typescript')) npm('ci --include=dev --ignore-scripts --no-audit --prefix .');
npm('run build');
