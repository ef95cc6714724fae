const { validateText } = require('../../../dist/nodes/shared/validation/validate');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readRules } = require('../../../dist/nodes/shared/settings/rules');

/** The rules as written in `validation`, and the warnings about them. */
function read(validation, surface = 'node') {
	const warnings = [];
	const group = new Group(validation);
	const rules = readRules(group, surface, { warnings });
	group.refuseUnknown();
	return { rules, warnings };
}

const judge = (text, validation = {}, surface) =>
	validateText(text, read(validation, surface).rules);

/** The `fail_reason`, or "ok". */
const verdict = async (...args) => (await judge(...args)).failure?.reason ?? 'ok';

module.exports = { judge, read, verdict };
