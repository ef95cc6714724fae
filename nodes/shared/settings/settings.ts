import type { Policy } from '../engine/policy';
import type { Rules } from '../validation/rules';
import { CHAIN_OPTIONS } from '../options/chain';
import { Field, Group } from '../options/field';
import { resolve, type Surface, type Resolved } from '../options/option';
import { SERVICE_FIELDS } from '../options/services';
import { PolicyDocument } from './policyJson';
import { readPreferred, readRowNames } from './rowNames';
import { readRows, type RowSettings, type WrittenRows } from './rows';
import { readRules, refuseImpossible } from './rules';

/** The owner's settings as a node or a program wrote them. */
export interface Written extends WrittenRows {
	validation: unknown;
	options: Group;
	services?: Group;
	defaultChainName: string;
}

export interface Settings extends Resolved<typeof SERVICE_FIELDS> {
	surface: Surface;
	rows: RowSettings[];
	policy: Policy;
	rules: Rules;
	/** Settings that were accepted, but probably do not do what the owner meant. */
	warnings: string[];
}

/** Applies every default, once. Throws an InputError that names the field. */
export function readSettings(written: Written): Settings {
	const { surface, options, services = new Group({}) } = written;
	const shared = new PolicyDocument(options.field('policyJson'));
	const from = (group: Group) => ({
		written: (key: string) => group.field(key),
		policy: shared.field,
	});

	const chain = resolve(CHAIN_OPTIONS, surface, from(options));
	const { maxTokens, temperature, reasoningEffort, timeoutMs, repairAttempts } = chain;
	const inherited = { maxTokens, temperature, reasoningEffort, timeoutMs, repairAttempts };
	const { rows, all, warnings } = readRows(written, inherited, shared);
	const policy = {
		...chain,
		chainName: chain.chainName ?? written.defaultChainName,
		preferredProvider: readPreferred(options.field('preferredProvider'), rows, warnings),
		simulateFailure: readRowNames(options.field('simulateFailure'), all) ?? [],
	};

	const validation = new Field('validation', written.validation).group();
	const rules = readRules(validation, surface, { warnings, policy: shared });
	validation.refuseUnknown();
	refuseImpossible(rules, (key) => key);

	const settings = { ...resolve(SERVICE_FIELDS, surface, from(services)), surface, rows, rules };
	shared.refuseUnknown();
	return { ...settings, policy, warnings };
}
