// Builds the package on install. For `npm install --global` from a git URL, npm leaves out the build tools.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitUrl } = process.env;

// npm would link the global package to its temporary clone, and then delete that clone.
if (gitUrl && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  console.error('To install sluis globally from a git URL, add --install-links.');
  process.exit(1);
}

// The user's `--allow-scripts` is for the global install, and an error in a project's. This one runs no scripts.
const env = { ...process.env, npm_config_allow_scripts: undefined };
const npm = (command) => execSync(`npm ${command} --global=false`, { env, stdio: 'inherit' });

if (!existsSync('node_modules/typescript')) npm('ci --include=dev --ignore-scripts --no-audit --prefix .');
npm('run build');
