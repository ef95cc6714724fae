import js from '@eslint/js';
import { configs as communityNodes } from '@n8n/eslint-plugin-community-nodes';
import nodesBase from 'eslint-plugin-n8n-nodes-base';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of nodes/shared, from the top. Each may import only from those below it. */
const FLOORS = [
	['n8n'],
	['library', 'router'],
	['rehearsals'],
	['request'],
	['settings'],
	['health'],
	['models', 'stores', 'alerts'],
	['protocols', 'outbound'],
	['engine'],
	['validation'],
	['chat'],
	['options'],
	['base'],
];

const forbid = (files, forbidden) => ({
	files,
	rules: { 'no-restricted-imports': ['error', { patterns: [{ group: forbidden }] }] },
});

/** Everything that a folder may not import, less the package that it is there to wrap. */
function above(folder, depth, wrapped) {
	const floor = FLOORS.findIndex((folders) => folders.includes(folder));
	const higher = FLOORS.slice(0, floor).flat();
	return [
		...['pg', '@slack/*'].filter((name) => name !== wrapped),
		...(folder === 'n8n' ? [] : ['n8n-workflow', 'n8n-core', '@n8n/*']),
		'**/LlmFallbackChain*/**',
		'**/LmChat*/**',
		...higher.map((name) => (depth === 0 ? './' : '../'.repeat(depth)) + name),
	];
}

const LAYERS = [
	forbid(['nodes/**/*.ts'], ['pg', '@slack/*']),
	...FLOORS.flat().flatMap((folder) =>
		['.ts', '/*.ts', '/*/*.ts'].map((files, depth) =>
			forbid([`nodes/shared/${folder}${files}`], above(folder, depth)),
		),
	),
	forbid(['nodes/shared/stores/postgres/**'], above('stores', 2, 'pg')),
	forbid(['nodes/shared/alerts/slack.ts'], above('alerts', 1, '@slack/*')),
];

const CREDENTIALS = ['credentials/**/*.ts'];
const NODES = ['nodes/L*/**/*.ts', 'nodes/shared/n8n/**/*.ts'];

export default typescript.config(
	{ ignores: ['dist', 'test/upgrade/records'] },
	{
		files: ['**/*.{js,mjs}'],
		extends: [js.configs.recommended],
		languageOptions: { globals: globals.node },
	},
	{
		files: ['**/*.ts'],
		extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
		languageOptions: { parserOptions: { projectService: true } },
		rules: {
			'@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
			// The memory store fulfils an asynchronous interface without ever waiting.
			'@typescript-eslint/require-await': 'off',
		},
	},
	...LAYERS,
	{
		files: [...CREDENTIALS, ...NODES],
		extends: [communityNodes.recommendedWithoutN8nCloudSupport],
		plugins: { 'n8n-nodes-base': nodesBase },
		rules: {
			// Follows `testedBy` only when it is written inside the node class. A test checks it instead.
			'@n8n/community-nodes/credential-test-required': 'off',
		},
	},
	{
		files: CREDENTIALS,
		rules: {
			...nodesBase.configs.credentials.rules,
			// A display name shows its header as it is spelt: x-api-key.
			'n8n-nodes-base/cred-class-field-display-name-miscased': 'off',
			// For n8n's own credentials, whose documentation is a page name and not an address.
			'n8n-nodes-base/cred-class-field-documentation-url-miscased': 'off',
		},
	},
	{
		files: NODES,
		rules: {
			...nodesBase.configs.nodes.rules,
			// Sees literals only, and ours are read from constants. The type checker demands one anyway.
			'n8n-nodes-base/node-param-default-missing': 'off',
			// These want the literal 'main', which the community rules above forbid.
			'n8n-nodes-base/node-class-description-inputs-wrong-regular-node': 'off',
			'n8n-nodes-base/node-class-description-outputs-wrong': 'off',
		},
	},
	{
		files: ['package.json'],
		extends: [communityNodes.recommendedWithoutN8nCloudSupport],
		languageOptions: {
			parser: typescript.parser,
			parserOptions: { extraFileExtensions: ['.json'] },
		},
		plugins: { 'n8n-nodes-base': nodesBase },
		rules: {
			...nodesBase.configs.community.rules,
			// Conditions of n8n Cloud's verification, which a self-hosted package does not seek.
			'@n8n/community-nodes/no-runtime-dependencies': 'off',
			'@n8n/community-nodes/valid-author': 'off',
			// `prepare` is what builds an install from a git URL. A published tarball never runs it.
			'@n8n/community-nodes/no-forbidden-lifecycle-scripts': 'off',
		},
	},
	{
		// The SDK is loaded where there is no node to name. Its caller wraps the error.
		files: ['nodes/LmChatFallbackChain/sdk.ts'],
		rules: { '@n8n/community-nodes/require-node-api-error': 'off' },
	},
);
