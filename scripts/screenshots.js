// Makes the pictures in docs/images, from a real n8n and a week of practice traffic.

const { join } = require('node:path');
const { startBrowser } = require('../test/e2e/editor/browser');
const { Canvas } = require('../test/e2e/editor/canvas');
const { openChain } = require('../test/e2e/editor/chain');
const { reportOfAWeek } = require('./demo/week');
const { startN8n } = require('./n8n');
const { createPracticeCredentials, publishSample } = require('./n8n/sample');
const { startPractice } = require('./practice');
const { startPostgres } = require('./services/postgres');
const { runScript } = require('./system/cleanup');
const { withProgress } = require('./system/progress');

const IMAGES = join(__dirname, '..', 'docs', 'images');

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

async function shootReport(browser, practice) {
	const html = await withProgress('Playing a week of traffic', () => reportOfAWeek(practice));
	const page = await browser.newPage({
		viewport: { width: 1040, height: 600 },
		deviceScaleFactor: 1.5,
	});
	await page.setContent(html);
	await page.locator('main').screenshot({ path: join(IMAGES, 'report.png') });
}

runScript(async () => {
	const practice = await startPractice();
	const { connection: postgres } = await startPostgres();
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice, { postgres });
	const sample = await publishSample(n8n, credentials);

	const browser = await startBrowser();
	await shootReport(browser, practice);
	await shootCanvas(browser, n8n, sample);
	await shootPanel(browser, n8n, practice);
});
