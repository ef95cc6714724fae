// `npm run reference`: rewrites the tables of docs/parameters.md from the option tables.

const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { CHAIN_OPTIONS } = require('../dist/nodes/shared/options/chain');

const { ROW_OPTIONS } = require('../dist/nodes/shared/options/row');
const { RULES } = require('../dist/nodes/shared/options/rules');
const { SERVICE_FIELDS } = require('../dist/nodes/shared/options/services');

const TABLES = {
	'Store and Slack': SERVICE_FIELDS,
	'Row options': ROW_OPTIONS,
	Validation: RULES,
	Options: CHAIN_OPTIONS,
};

const code = (value) => [value].flat().join(', ').replace(/.+/, '`$&`');

function line(name, option, table) {
	const { label, help, kind, on, default: fallback } = option;
	// A row's budget holds beside the chain's, and is not taken from it.
	const isInherited = table === ROW_OPTIONS && name in CHAIN_OPTIONS && name !== 'dailyBudgetUsd';
	const choices = kind.editor.options?.map(({ value }) => code(value));
	const notes = [
		help.replace(/\.$/, ''),
		choices && `Values: ${choices.join(', ')}`,
		on && table !== SERVICE_FIELDS && `On: ${on.join(', ')}`,
	];
	const cells = [code(name), label, isInherited ? "the chain's" : code(fallback)];
	return `| ${cells.join(' | ')} | ${notes.filter(Boolean).join('. ')}. |\n`;
}

/** The page, with the first table under each heading of `TABLES` written anew. */
const withReference = (page) =>
	Object.entries(TABLES).reduce((text, [heading, table]) => {
		const lines = Object.entries(table).map(([name, option]) => line(name, option, table));
		const [before, after] = text.split(`\n## ${heading}\n`);
		const header = '| Name | Label | Default | Meaning |\n|---|---|---|---|\n';
		return `${before}\n## ${heading}\n${after.replace(/^(\|.*\n)+/m, () => header + lines.join(''))}`;
	}, page);

if (require.main === module) {
	const path = join(__dirname, '../docs/parameters.md');
	writeFileSync(path, withReference(readFileSync(path, 'utf8')));
}

module.exports = { withReference };
