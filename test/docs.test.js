const assert = require('node:assert/strict');
const { existsSync, readFileSync, readdirSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { FAILURES } = require('../dist/nodes/shared/chat/failures');

const { invalidResult } = require('../dist/nodes/shared/request/jsonRequest');
const { files } = require('../package.json');
const { withReference } = require('../scripts/reference');

const ROOT = join(__dirname, '..');
const page = (path) => readFileSync(join(ROOT, path), 'utf8');
const section = (path, heading) => page(path).split(`\n## ${heading}\n`)[1].split('\n## ')[0];

/** The cells of each table row that starts with a name. */
const rowsOf = (text) =>
	text
		.split('\n')
		.filter((line) => line.startsWith('| `'))
		.map((line) =>
			line
				.split('|')
				.map((cell) => cell.replaceAll('`', '').trim())
				.slice(1),
		);

test('the reference is what the option tables give; `npm run reference` rewrites it', () => {
	assert.equal(page('docs/parameters.md'), withReference(page('docs/parameters.md')));
});

test('every fail_reason is documented with its treatment', () => {
	const again = { later: 'later round', repair: 'repair', never: 'no' };
	const health = {
		failure: 'counts',
		rateLimited: 'waits',
		success: 'is up',
		ignored: 'unchanged',
	};
	assert.deepEqual(
		rowsOf(section('docs/troubleshooting.md', 'Fail reasons'))
			.slice(1)
			.flatMap(([reasons, ...cells]) =>
				reasons.split(', ').map((one) => [one, ...cells.slice(0, 2)]),
			),
		Object.entries(FAILURES).map(([reason, one]) => [
			reason,
			again[one.retry],
			health[one.countsAs],
		]),
	);
});

test('every key of the item is documented', () => {
	const keys = rowsOf(section('docs/output.md', 'The item').split('| Key |')[1]).flatMap(
		([names]) => names.split(', '),
	);
	assert.deepEqual(keys.sort(), Object.keys(invalidResult('')).sort());
});

/** As GitHub makes them of headings. */
const anchorsIn = (path) =>
	[...page(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
		heading
			.toLowerCase()
			.replace(/\]\(.*|[^\w -]/g, '')
			.replaceAll(' ', '-'),
	);

test('every link leads to a file that the package holds, and to a heading that it has', () => {
	const pages = readdirSync(join(ROOT, 'docs')).filter((file) => file.endsWith('.md'));
	for (const path of ['README.md', ...pages.map((file) => `docs/${file}`)]) {
		for (const [link, file, anchor] of page(path).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
			const target = file ? join(dirname(path), file) : path;
			assert.ok(existsSync(join(ROOT, target)), `${path}: ${link}`);
			assert.ok(
				[...files, 'README.md', 'LICENSE'].includes(target.split('/')[0]),
				`${path}: ${link}`,
			);
			if (anchor) assert.ok(anchorsIn(target).includes(anchor), `${path}: ${link}`);
		}
	}
});
