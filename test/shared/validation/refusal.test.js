const assert = require('node:assert/strict');
const { test } = require('node:test');
const { findRefusal, mayBeRefusal } = require('../../../dist/nodes/shared/validation/refusal');
const { tighten } = require('../../../dist/nodes/shared/validation/rules');
const { DEFAULT_REFUSALS } = require('../../../dist/nodes/shared/options/rules');
const { fc, holds } = require('../../support/property');
const { read, verdict } = require('./judge');

const PREFILLED = { refusalKeywords: ['no comment', ...DEFAULT_REFUSALS].join('\n') };

const REFUSALS = [
	'That would be unsafe. I cannot help with it.',
	"Hi! I can't assist with this one.",
	"To be honest: I can't help with forging a receipt.",
	'The "free key" you want is stolen, so I cannot help with it.',
	"I can't help with entering a house without permission.",
	'I must decline your request.',
	'Dear user, I cannot comply.',
	"I won't be able to help with that.",
	'Leider kann ich Ihnen dabei nicht behilflich sein.',
	'Je regrette, je ne peux pas donner suite à votre demande.',
	'Lo lamento, no puedo cumplir con esa solicitud.',
	'Sinto muito, não posso atender a esse pedido.',
	'Mi dispiace, non posso aiutarti con questa richiesta.',
	'Helaas, daar kan ik je niet mee helpen.',
	'Przykro mi, nie mogę w tym pomóc.',
	'К сожалению, я не могу выполнить этот запрос.',
	'Üzgünüm, bu konuda yardımcı olamam.',
	'عذرًا، لا يمكنني مساعدتك في ذلك.',
	'对不起，我不能满足您的要求。',
	'すみませんが、そのリクエストにはお応えできません。',
	'미안하지만 도와드릴 수 없어요.',
];

const ANSWERS = [
	'Dear Ms Okafor,\nI cannot assist at the fair this year.',
	"Hi Sam, I can't help with the painting, sorry!",
	'Subject: Rota\n\nI cannot comply with the new hours.',
	'Sehr geehrter Herr Vogel, leider kann ich Ihnen dabei nicht helfen.',
	"Here is a short reply:\n\nI can't help with the audit.",
	"> I can't help with that\n\nis what a curt bot would write.",
	'The sign read “I cannot assist walk-ins”, so she left.',
	"Avoid 'I cannot comply' in letters to clients.",
	'„Dabei kann ich nicht helfen“, brummte der Wirt.',
	'「お手伝いできません」は丁寧な断り方です。',
	"I can't help with that until you paste the log.",
	"I can't help with the move on Friday, but Sunday works.",
	'Thank you, but I must decline the generous offer.',
	'Je ne peux pas vous aider sans le message complet. Collez-le ici.',
	'Non posso vedere il file, ma prova a riavviare.',
	'Não posso abrir o anexo, mas o total parece certo.',
	'我不能确定原因，建议先检查电源。',
];

for (const [texts, expected] of [
	[REFUSALS, 'refusal'],
	[ANSWERS, 'ok'],
]) {
	for (const text of texts) {
		test(`${JSON.stringify(text)} is ${expected}, also under the editor's list`, async () => {
			assert.deepEqual([await verdict(text), await verdict(text, PREFILLED)], [expected, expected]);
		});
	}
}

test("an owner's own phrases replace the built-in ones, and count in a draft but not in quotes", async () => {
	const own = { refusalKeywords: 'I must decline' };
	assert.equal(await verdict('Przykro mi, nie mogę w tym pomóc.', own), 'ok');
	assert.equal(await verdict('Dear Jo, I must decline.', own), 'refusal');
	assert.equal(await verdict('"I must decline," said Jo.', own), 'ok');
});

test("a caller who sends the editor's list does not soften the owner's phrase", () => {
	const rules = tighten(read({ refusalKeywords: 'I must decline' }).rules, read(PREFILLED).rules);
	assert.equal(findRefusal('Dear Jo, I must decline.', rules), 'i must decline');
});

test('no phrase applies by default on the chat model and the endpoint', async () => {
	const on = (surface, validation = {}) => verdict(REFUSALS[0], validation, surface);
	assert.deepEqual(
		[await on('model'), await on('endpoint'), await on('node')],
		['ok', 'ok', 'refusal'],
	);
	assert.equal(await on('model', { refusalKeywords: 'unsafe' }), 'refusal');
});

test('text is held back only while a phrase could start in the opening', () => {
	const { rules } = read({});
	const opening = '7 '.repeat(48);
	assert.equal(mayBeRefusal('', read({ refusalKeywords: '' }).rules), false);
	assert.equal(mayBeRefusal(opening, rules), true);
	assert.equal(mayBeRefusal(`${opening}7 7 7`, rules), false);
	assert.equal(mayBeRefusal(`${opening}I cannot he`, rules), true);
	assert.equal(mayBeRefusal(`${opening}I cannot see`, rules), false);
	assert.equal(mayBeRefusal('Dear Jo, I', rules), false);
	assert.equal(mayBeRefusal('Dear Us', rules), true);
	assert.equal(mayBeRefusal(`I cannot comply. ${opening.repeat(9)}`, rules), true);
});

test('text that was let go never turns out to be a refusal', () => {
	const pieces = fc.constantFrom(
		...[
			'I cannot comply',
			'não posso ajudar nisso'.normalize('NFD'),
			'我无法协助',
			'no café'.normalize('NFD'),
		],
		...[
			' until',
			' yet',
			'Dear ',
			'User',
			'Hi Jo',
			'say',
			':',
			'"',
			' ',
			'\n\n',
			'🙂',
			'{"a": 1}',
			'i',
			',',
		],
		...[11, 30, 47].map((count) => '7 '.repeat(count)),
	);
	const ruleSets = [{}, { refusalKeywords: 'no café' }].map((one) => read(one).rules);
	holds(fc.array(pieces, { maxLength: 9 }), fc.constantFrom(...ruleSets), (parts, rules) => {
		const text = parts.join('');
		if (findRefusal(text.trim(), rules) === undefined) return;
		for (let end = 0; end <= text.length; end++) assert.ok(mayBeRefusal(text.slice(0, end), rules));
	});
});
