// Makes the pictures in docs/images, from a real n8n and a day of practice traffic.

const { join } = require('node:path');
const { startBrowser } = require('../test/e2e/editor/browser');
const { Canvas } = require('../test/e2e/editor/canvas');
const { openChain } = require('../test/e2e/editor/chain');
const HEALTH_SAMPLE = require('../workflows/chain-health.json');
const { startN8n } = require('./n8n');
const { createPracticeCredentials, publishSample } = require('./n8n/sample');
const { startPractice } = require('./practice');
const { query, startPostgres } = require('./services/postgres');
const { runScript } = require('./system/cleanup');
const { withProgress } = require('./system/progress');

const IMAGES = join(__dirname, '..', 'docs', 'images');

/** Made up, in USD per million tokens. */
const PRICES = {
	anthropic: { inputPrice: 1, outputPrice: 5 },
	openai: { inputPrice: 0.5, outputPrice: 4 },
	gemini: { inputPrice: 0.3, outputPrice: 2.5 },
};

// prettier-ignore
const REQUESTS_BY_HOUR = [
	7, 5, 4, 3, 3, 4, 6, 9, 13, 17, 20, 22, 21, 19, 22, 24, 23, 20, 18, 15, 14, 12, 11, 10,
];

const answers = (count) => Array(count).fill('ok');

/** What each provider plays in the hours that have trouble. The last step repeats. */
const TROUBLE = {
	8: { anthropic: ['refusal', 'ok'] },
	13: { anthropic: [...answers(11), '529'] },
	14: { anthropic: ['529'], openai: [...answers(14), '500'] },
	15: { anthropic: ['529'], openai: ['500'], gemini: [...answers(15), '500'] },
	16: { anthropic: ['529'] },
	20: { anthropic: ['truncated', 'ok'] },
	23: { anthropic: [...answers(6), { fault: '429', retryAfterSeconds: 600 }] },
};

function tuneChain({ chain }) {
	for (const row of chain.providers.values) row.options = PRICES[row.provider];
	chain.options.retryBackoffMs = '';
}

async function playDay(sample, practice, postgres) {
	for (const [hour, requests] of REQUESTS_BY_HOUR.entries()) {
		for (const name of Object.keys(PRICES)) practice[name].play(...(TROUBLE[hour]?.[name] ?? []));
		for (let count = 0; count < requests; count++) {
			// Most questions recur, so that an outage has earlier answers to serve.
			await sample.ask({ prompt: `Question ${count % 3 ? count : `${hour}.${count}`}` });
		}
		if (hour === REQUESTS_BY_HOUR.length - 1) return;
		// An hour passes: the log grows older, and every cooldown is over.
		await query(
			postgres,
			`UPDATE llm_requests SET logged_at = logged_at - interval '1 hour'; DELETE FROM llm_circuits`,
		);
	}
}

async function shootCanvas(browser, n8n, sample) {
	const view = { viewport: { width: 1500, height: 900 }, deviceScaleFactor: 1.5 };
	const canvas = await Canvas.signIn(browser, n8n, view);
	await canvas.open(sample);
	await canvas.page.getByText('anthropic → openai → gemini').waitFor();
	await canvas.page.waitForLoadState('networkidle');
	// A published workflow opens with n8n's checklist over its corner.
	await canvas.page.keyboard.press('Escape');
	await canvas.page.getByText('Production Checklist').waitFor({ state: 'hidden' });

	const nodes = await canvas.drawnNodes().all();
	const boxes = await Promise.all(nodes.map((node) => node.boundingBox()));
	const margin = 20;
	const x = Math.min(...boxes.map((box) => box.x)) - margin;
	const y = Math.min(...boxes.map((box) => box.y)) - margin;
	const width = Math.max(...boxes.map((box) => box.x + box.width)) + margin - x;
	const height = Math.max(...boxes.map((box) => box.y + box.height)) + margin - y;
	await canvas.page.screenshot({ path: join(IMAGES, 'canvas.png'), clip: { x, y, width, height } });
}

async function shootPanel(browser, n8n, practice) {
	const canvas = await Canvas.signIn(browser, n8n, { viewport: { width: 1400, height: 1120 } });
	const values = [
		{ provider: 'anthropic', listedModel: 'claude-haiku-5-5' },
		{ provider: 'openai', listedModel: 'gpt-6-luna' },
	];
	const parameters = { prompt: 'Why keep a spare tyre?', providers: { values } };
	const panel = await openChain(
		{ n8n, practice, canvas },
		{ providers: ['anthropic', 'openai'], parameters },
	);
	practice.reset();
	await panel.run();
	await panel.output.getByText('Schema', { exact: true }).click();
	await panel.output.getByText('This is a practice answer').waitFor();
	const toasts = '.el-notification { display: none }';
	const { x } = await canvas.page.getByTestId('node-parameters').boundingBox();
	const clip = { x, y: 24, width: 1376 - x, height: 1072 };
	await canvas.page.screenshot({ path: join(IMAGES, 'panel.png'), clip, style: toasts });
}

async function shootReport(browser, n8n, credentials) {
	const [user, password] = ['owner', 'practice-password'];
	const login = await n8n.createCredential('httpBasicAuth', { user, password });
	const health = await n8n.publish(HEALTH_SAMPLE, [login, ...Object.values(credentials)]);
	const headers = { authorization: `Basic ${btoa(`${user}:${password}`)}` };
	const { text } = await health.call(undefined, { headers });

	const page = await browser.newPage({
		viewport: { width: 1040, height: 600 },
		deviceScaleFactor: 1.5,
	});
	await page.setContent(text);
	const lastSection = await page.locator('section').last().boundingBox();
	const clip = { x: 0, y: 0, width: 1040, height: lastSection.y };
	await page.screenshot({ path: join(IMAGES, 'report.png'), fullPage: true, clip });
}

runScript(async () => {
	const practice = await startPractice();
	const { connection: postgres } = await startPostgres();
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice, { postgres });
	const sample = await publishSample(n8n, credentials, tuneChain);
	await withProgress('Playing a day of traffic', () => playDay(sample, practice, postgres));

	const browser = await startBrowser();
	await shootReport(browser, n8n, credentials);
	await shootCanvas(browser, n8n, sample);
	await shootPanel(browser, n8n, practice);
});
