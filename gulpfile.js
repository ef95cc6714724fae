const { execFileSync } = require('node:child_process');
const { rm } = require('node:fs/promises');
const { dest, series, src } = require('gulp');

const clean = () => rm('dist', { recursive: true, force: true });

async function compile() {
	execFileSync(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: 'inherit' });
}

/** What n8n and the Postgres store read at run time, and the compiler does not copy. */
const assets = () =>
	src(['icons/*.svg', 'nodes/**/*.node.json', 'sql/*.sql'], { base: '.' }).pipe(dest('dist'));

exports.build = series(clean, compile, assets);
