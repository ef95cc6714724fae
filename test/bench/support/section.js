// What a section prints, and how it ends: with a non-zero code if it missed a target.

const { runScript } = require('../../../scripts/system/cleanup');

const IS_QUICK = process.argv.includes('--quick');

let hasMissed = false;

/** The last two cells of a table's row. */
function target(wording, holds) {
	hasMissed ||= !holds;
	return { Target: wording, Holds: holds ? 'yes' : '**no**' };
}

/** Each row maps a column's heading to its cell, and may leave cells out. */
function printTable(method, rows) {
	const headings = [...new Set(rows.flatMap(Object.keys))];
	const lines = [headings, ...rows.map((row) => headings.map((name) => String(row[name] ?? '')))];
	const widths = headings.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
	const rule = widths.map((width) => '-'.repeat(width));

	console.log(`\n${method.replace(/\s+/g, ' ').trim()}\n`);
	for (const line of lines.toSpliced(1, 0, rule)) {
		console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`);
	}
}

function runSection(title, measure) {
	console.log(`\n## ${title}`);
	runScript(() => measure().then(() => (hasMissed ? 1 : 0)));
}

module.exports = { IS_QUICK, printTable, runSection, target };
