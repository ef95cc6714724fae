// `npm run reference`: rewrites the tables of docs/parameters.md from the option tables.

const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { CHAIN_OPTIONS } = require('../dist/nodes/shared/options/chain');
const { ROW_OPTIONS } = require('../dist/nodes/shared/options/row');
const { RULES } = require('../dist/nodes/shared/options/rules');
const { SERVICE_FIELDS } = require('../dist/nodes/shared/options/services');

/** A row's budget holds beside the chain's. Any other option of the same name is the chain's, overridden. */
const isRowsOwn = ([name]) => !(name in CHAIN_OPTIONS) || name === 'dailyBudgetUsd';

const TABLES = {
	'Store and Slack': Object.entries(SERVICE_FIELDS),
	'Row options': Object.entries(ROW_OPTIONS).filter(isRowsOwn),
	Validation: Object.entries(RULES),
	Options: Object.entries(CHAIN_OPTIONS),
};

const SURFACES = {
	node: 'the main node',
	model: 'the chat model',
	endpoint: 'the endpoint',
	library: 'the library',
};

const code = (value) => [value].flat().join(', ').replace(/.+/, '`$&`');

function whereOffered(on) {
	if (on.length === 1) return `Only on ${SURFACES[on[0]]}`;
	const others = Object.keys(SURFACES).filter((surface) => !on.includes(surface));
	return `Not on ${others.map((surface) => SURFACES[surface]).join(' or ')}`;
}

function line([name, { label, help, kind, on, default: fallback }]) {
	const choices = kind.editor.options?.map(({ value }) => code(value));
	const notes = [
		help.replace(/\.$/, ''),
		choices && `Values: ${choices.join(', ')}`,
		on && !(name in SERVICE_FIELDS) && whereOffered(on),
	];
	return `| ${code(name)} | ${label} | ${code(fallback)} | ${notes.filter(Boolean).join('. ')}. |\n`;
}

/** The page, with the first table under each heading of `TABLES` written anew. */
const withReference = (page) =>
	Object.entries(TABLES).reduce((text, [heading, options]) => {
		const lines = options.map(line);
		const [before, after] = text.split(`\n## ${heading}\n`);
		const header = '| Name | Label | Default | Meaning |\n|---|---|---|---|\n';
		return `${before}\n## ${heading}\n${after.replace(/^(\|.*\n)+/m, () => header + lines.join(''))}`;
	}, page);

if (require.main === module) {
	const path = join(__dirname, '../docs/parameters.md');
	writeFileSync(path, withReference(readFileSync(path, 'utf8')));
}

module.exports = { withReference };
