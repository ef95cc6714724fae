// The report's page in a real browser, with outside text at its worst.

const assert = require('node:assert/strict');
const { after, before, test } = require('node:test');
const { cleanUp } = require('../../scripts/system/cleanup');
const { useRig } = require('../support/rig');
const { startBrowser } = require('./editor/browser');

const PHONE = { width: 320, height: 640 };
const MARKUP = '"><img src="/seen" onerror="window.ran = 1"><script>window.ran = 1</script>';
const UNBROKEN = 'w'.repeat(100);

const rig = useRig();
let browser;
before(async () => (browser = await startBrowser()));
after(cleanUp);

/** Puts `text` into the names of the chain, its workflow, a caller and a row, and into a model and a provider's error message. */
async function reportWith(text) {
	const rows = [
		{ provider: 'anthropic', model: text },
		{ provider: 'openai', name: text, inputPrice: 1, outputPrice: 5 },
	];
	const options = { chainName: `${text} ${rig.chain}`, cacheScope: text, scopeDailyBudgetUsd: 5 };
	const settings = { rows, options, host: { workflowName: text, executionId: text } };
	rig.practice.anthropic.play({ status: 500, body: { error: { message: `Oh no: ${text}` } } });
	await rig.ask(settings);
	return (await rig.ask({ ...settings, operation: 'report', filter: '{}' })).html;
}

/** Serves the page as a webhook would, and notes whatever else the browser asks for. */
async function show(html, options) {
	const page = await browser.newPage(options);
	const requested = [];
	await page.route('**', (route) => {
		requested.push(new URL(route.request().url()).pathname);
		return route.fulfill({ contentType: 'text/html', body: html });
	});
	await page.goto(`${rig.practice.url}/report`);
	return { page, requested };
}

test('the page asks for nothing else and runs no script, even without its security policy', async () => {
	const { page, requested } = await show(await reportWith(MARKUP), { bypassCSP: true });

	assert.ok((await page.locator('main').textContent()).includes(`Oh no: ${MARKUP}`));
	assert.equal(await page.locator('script, img').count(), 0);
	assert.equal(await page.evaluate('window.ran'), undefined);
	assert.deepEqual(requested, ['/report']);
});

test('the page does not overflow sideways on a phone, however long a name is', async () => {
	const { page } = await show(await reportWith(UNBROKEN), { viewport: PHONE });
	await page.locator('details').evaluateAll((all) => all.forEach((one) => (one.open = true)));

	assert.equal(await page.evaluate('document.documentElement.scrollWidth'), PHONE.width);
	const cost = await page.locator('td[data-heading=Cost]').first().boundingBox();
	assert.ok(cost.x >= 0 && cost.x + cost.width <= PHONE.width);
});

test('the page is dark text on light, or the reverse, as the reader prefers', async () => {
	const { page } = await show(await reportWith('plain'));
	async function redOf(property) {
		const colour = await page.evaluate(`getComputedStyle(document.body).${property}`);
		return Number(/\d+/.exec(colour)[0]);
	}

	await page.emulateMedia({ colorScheme: 'light' });
	assert.ok((await redOf('color')) < (await redOf('backgroundColor')));
	await page.emulateMedia({ colorScheme: 'dark' });
	assert.ok((await redOf('color')) > (await redOf('backgroundColor')));
});
