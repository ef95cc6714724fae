import js from '@eslint/js';
import { configs as communityNodes } from '@n8n/eslint-plugin-community-nodes';
import nodesBase from 'eslint-plugin-n8n-nodes-base';
import globals from 'globals';
import typescript from 'typescript-eslint';

const N8N = [
	'n8n-workflow',
	'n8n-core',
	'@n8n/*',
	'**/n8n/*',
	'**/LlmFallbackChain/**',
	'**/LmChat*/**',
];
const ABOVE_ADAPTERS = [...N8N, '**/settings/*', '**/router', '**/library/**'];

/** Imports run one way: nodes → n8n, library → settings → providers, stores, alerts → outbound → engine → options → base. */
const layer = (files, forbidden) => ({
	files,
	rules: { 'no-restricted-imports': ['error', { patterns: [{ group: forbidden }] }] },
});

const LAYERS = [
	layer(['nodes/**/*.ts'], ['pg', '@slack/*']),
	layer(['nodes/shared/n8n/**'], ['pg', '@slack/*', '**/LlmFallbackChain/**', '**/LmChat*/**']),
	layer(
		['nodes/shared/{settings,library}/**', 'nodes/shared/router.ts'],
		['pg', '@slack/*', ...N8N],
	),
	layer(
		['nodes/shared/{providers,connected,stores,alerts,outbound}/**'],
		['pg', '@slack/*', ...ABOVE_ADAPTERS],
	),
	layer(['nodes/shared/stores/postgres/**'], ['@slack/*', ...ABOVE_ADAPTERS]),
	layer(['nodes/shared/alerts/slack.ts'], ['pg', ...ABOVE_ADAPTERS]),
	layer(
		['nodes/shared/engine/**'],
		[
			'pg',
			'@slack/*',
			'**/providers/**',
			'**/stores/**',
			'**/alerts/**',
			'**/outbound/**',
			...ABOVE_ADAPTERS,
		],
	),
	layer(['nodes/shared/options/**'], ['../*', '!../base']),
	layer(['nodes/shared/base/**'], ['../*']),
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
