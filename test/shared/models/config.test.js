const assert = require('node:assert/strict');
const { test } = require('node:test');
const { endpoint, readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');

const TYPED_AS = {
	'anthropic https://api.anthropic.com/v1/messages': [
		'',
		' https://api.anthropic.com/ ',
		'api.anthropic.com/v1/',
		'https://api.anthropic.com/v1/messages',
	],
	'anthropic https://gateway.test/claude/v1/messages': ['https://gateway.test/claude'],
	'openai https://api.openai.com/v1/chat/completions': [
		'https://api.openai.com',
		'"https://api.openai.com/v1//"',
		'https://api.openai.com/v1/chat/completions',
		'https://api.openai.com/v1/responses',
		'https://api.openai.com/chat/completions',
	],
	'openai2 https://api.deepseek.com/chat/completions': ['https://api.deepseek.com/'],
	'openai2 https://api.groq.com/openai/v1/chat/completions': [
		'api.groq.com',
		'https://api.groq.com/openai',
	],
	'openai2 https://api.perplexity.ai/v1/chat/completions': ['https://api.perplexity.ai'],
	'openai2 https://openrouter.ai/api/v1/chat/completions': ['https://openrouter.ai/api'],
	'openai2 http://localhost:11434/v1/chat/completions': [
		'localhost:11434',
		'http://localhost:11434/v1',
	],
	'openai2 http://vllm:8000/v1/chat/completions': ['vllm:8000'],
	'openai2 https://gateway.test/chat/completions': ['https://gateway.test/chat/completions'],
	'openai2 https://gateway.test/team/api/chat/completions': ['https://gateway.test/team/api/'],
	'openai2 https://r.openai.azure.com/openai/v1/chat/completions': ['https://r.openai.azure.com/'],
	'openai2 https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1': [
		'https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1',
	],
	'gemini https://g.test/v1beta/models/m:generateContent': [
		'https://g.test',
		'https://g.test/v1beta/',
		'https://g.test/v1beta/models',
		'https://g.test/v1beta/models/other:generateContent',
	],
	'gemini https://g.test/v1/models/m:generateContent': ['https://g.test/v1'],
};

for (const [meant, spellings] of Object.entries(TYPED_AS)) {
	const [provider, url] = meant.split(' ');
	test(`every way to type ${url} leads there`, () => {
		for (const baseUrl of spellings) {
			const account = readProviderConfig(provider, { apiKey: 'key', baseUrl });
			assert.equal(endpoint(account, account.protocol.client('chat').path('m')), url, baseUrl);
		}
	});
}

for (const [provider, credential, problem] of [
	['anthropic', { apiKey: ' ' }, /no API key/],
	['openai', { apiKey: 'sk-abc…xyz' }, /Paste it again/],
	['openai2', { apiKey: 'key' }, /no base URL/],
	['openai', { baseUrl: 'ftp://server' }, /not an http or https address/],
	['openai', { headerName: 'x-a', headerValue: 'b\r\nx-c: d' }, /extra header/],
]) {
	test(`a credential that cannot work says ${problem}`, () => {
		assert.match(readProviderConfig(provider, credential).problem, problem);
	});
}
