// What a person does on the canvas of n8n's editor.

const { json } = require('node:stream/consumers');
const { selectors } = require('playwright-core');
const { NodePanel } = require('./node-panel');

selectors.setTestIdAttribute('data-test-id');

class Canvas {
	constructor(page) {
		this.page = page;
	}

	static async signIn(browser, { url, login }, options) {
		const page = await browser.newPage({ baseURL: url, ...options });
		await page.request.post('/rest/login', {
			data: { emailOrLdapLoginId: login.email, password: login.password },
			failOnStatusCode: true,
		});
		// The editor asks before it leaves a workflow with unsaved changes.
		page.on('dialog', (dialog) => dialog.accept());
		return new Canvas(page);
	}

	async openEmpty() {
		await this.page.goto('/workflow/new');
		await this.page.getByTestId('canvas-plus-button').waitFor();
	}

	async open({ id }) {
		await this.page.goto(`/workflow/${id}`);
		await this.drawnNodes().first().waitFor();
	}

	/** Sticky notes too. */
	drawnNodes() {
		return this.page.locator('.vue-flow__node');
	}

	node(name) {
		return this.page.locator(`[data-test-id="canvas-node"][data-node-name="${name}"]`);
	}

	async openNode(name) {
		await this.node(name).dblclick();
		return NodePanel.whenOpen(this.page);
	}

	/** The label of each output; an output without one gives ''. */
	async outputsOf(name) {
		const labels = await this.node(name).getByTestId('canvas-node-output-handle').allInnerTexts();
		return labels.map((label) => label.trim());
	}

	/** The label of each input for a model, from the left. */
	async modelInputsOf(name) {
		const inputs = this.node(name).locator(
			'[data-test-id="canvas-node-input-handle"][data-connection-type="ai_languageModel"]',
		);
		return (await inputs.allInnerTexts()).map((label) => label.trim());
	}

	/** Opens the list of nodes from the plus on a connector. */
	addTo(name, connectionType = 'main') {
		return this.node(name)
			.locator(`[data-connection-type="${connectionType}"]`)
			.getByTestId('canvas-handle-plus')
			.click();
	}

	search(words) {
		return this.page.getByTestId('node-creator-search-bar').fill(words);
	}

	offeredNodes() {
		return this.page.getByTestId('node-creator-item-name').allInnerTexts();
	}

	/** Clicks through the list of nodes: a node's name, say, and then one of its actions. */
	async pick(...entries) {
		const list = this.page.getByTestId('node-creator');
		for (const entry of entries) await list.getByText(entry, { exact: true }).click();
	}

	importFile(path) {
		return this.page.getByTestId('workflow-import-input').setInputFiles(path);
	}

	/** The workflow as the editor now holds it. */
	async exported() {
		await this.page.getByTestId('workflow-menu').first().click();
		const [download] = await Promise.all([
			this.page.waitForEvent('download'),
			this.page.getByTestId('workflow-menu-item-download').click(),
		]);
		return json(await download.createReadStream());
	}

	async exportedParameters(nodeName) {
		return (await this.exported()).nodes.find(({ name }) => name === nodeName).parameters;
	}
}

module.exports = { Canvas };
