// What a person does in the panel of an opened node.

const { waitFor } = require('../../../scripts/system/wait');

const valuesOf = (inputs) => inputs.evaluateAll((all) => all.map(({ value }) => value));

class NodePanel {
	constructor(page) {
		this.page = page;
		this.output = page.getByTestId('output-panel');
		this.error = this.output.getByTestId('node-error-message');
		this.hints = this.output.getByTestId('node-hint');
		this.rows = page.getByTestId('fixed-collection-providers').locator('[data-draggable]');
	}

	static async whenOpen(page) {
		const panel = new NodePanel(page);
		await page.getByRole('button', { name: 'Add Provider' }).last().waitFor();
		// The buttons of the collections are the last part to load.
		await page
			.getByText('Add Option', { exact: true })
			.or(page.getByPlaceholder('Add Option'))
			.last()
			.waitFor();
		return panel;
	}

	async close() {
		await this.page.getByTestId('ndv-close-button').click();
		await this.page.getByTestId('ndv').waitFor({ state: 'hidden' });
	}

	field(name, within = this.page) {
		return within.getByTestId(`parameter-input-${name}`);
	}

	/** The editor takes a typed value over a moment later, and at once on leaving the field. */
	async type(name, text, within) {
		const input = this.field(name, within).locator('input, textarea');
		await input.fill(text);
		await input.blur();
	}

	/** A list that is still loading ignores the click that should open it. */
	async choose(select, label) {
		const option = this.page.getByRole('option').getByText(label, { exact: true });
		await waitFor(`the option ${label}`, async () => {
			await select.click();
			return option
				.locator('visible=true')
				.click({ timeout: 5000 })
				.then(
					() => true,
					() => false,
				);
		});
	}

	/** The labels of all fields but those inside the rows. */
	labels() {
		return this.page
			.getByTestId('node-parameters')
			.locator('label.n8n-input-label:visible')
			.evaluateAll((all) =>
				all
					.filter((one) => !one.closest('[data-draggable]'))
					.map((one) => one.innerText.split('\n')[0].trim()),
			);
	}

	async slots() {
		const labels = this.page.getByTestId('credentials-label').locator('label');
		return (await labels.allInnerTexts()).map((label) => label.trim());
	}

	slot(label) {
		return this.page
			.getByTestId('credentials-label')
			.filter({ has: this.page.getByText(label, { exact: true }) });
	}

	chooseCredential(slot, name) {
		return this.choose(this.slot(slot).getByTestId('node-credentials-select'), name);
	}

	/** Fills in a new credential and saves it, upon which the editor tests it. */
	async addCredential(slot, fields) {
		await this.slot(slot)
			.getByRole('button', { name: /^Connect to/ })
			.click();
		return this.saveCredential(fields);
	}

	/** Resolves to the dialog, which closes by itself if the test passes. */
	async saveCredential(fields) {
		const dialog = this.page.getByTestId('editCredential-modal');
		for (const [name, value] of Object.entries(fields)) await this.type(name, value, dialog);
		await dialog.getByTestId('credential-save-button').click();
		return dialog;
	}

	/** Each row in brief: 'Anthropic claude-haiku-5-5'. */
	async chain() {
		const rows = await Promise.all(
			(await this.rows.all()).map((row) => valuesOf(row.locator('input'))),
		);
		const isChrome = (text) => ['', 'By ID', 'From list', 'Type an ID'].includes(text);
		return rows.map((texts) => texts.filter((text) => !isChrome(text)).join(' '));
	}

	pickModel(rowIndex, id) {
		return this.choose(this.field('listedModel', this.rows.nth(rowIndex)), id);
	}

	async addRow(provider) {
		await this.page.getByRole('button', { name: 'Add Provider' }).last().click();
		await this.choose(this.field('provider', this.rows.last()), provider);
	}

	async deleteRow(index) {
		await this.rows.nth(index).hover();
		await this.rows.nth(index).getByTestId('fixed-collection-delete').click();
	}

	setModelMode(rowIndex, mode) {
		return this.choose(this.rows.nth(rowIndex).getByTestId('rlc-mode-selector'), mode);
	}

	modelInput(rowIndex) {
		return this.rows.nth(rowIndex).getByTestId('rlc-input');
	}

	async searchModels(rowIndex, words) {
		await this.modelInput(rowIndex).click();
		await this.rows.nth(rowIndex).getByTestId('rlc-search').fill(words);
	}

	/** An entry of the open list of models. */
	listedModel(id) {
		return this.page.getByTestId('rlc-item').getByText(id, { exact: true });
	}

	/** Drags until the row that starts with these words is first, since the editor can miss a simulated drag. */
	async dragToTop(provider) {
		const place = async () => (await this.chain()).findIndex((row) => row.startsWith(provider));
		await waitFor(`${provider} at the top`, async () => {
			const from = await place();
			if (from === 0) return true;
			await this.rows.nth(from).hover();
			const handle = this.rows.nth(from).getByTitle('Drag item');
			await handle.dragTo(this.rows.first(), { targetPosition: { x: 20, y: 10 }, steps: 10 });
			return false;
		});
	}

	value(name, within) {
		return this.field(name, within).locator('input, textarea').inputValue();
	}

	run() {
		return this.page.getByTestId('node-execute-button').click();
	}
}

module.exports = { NodePanel };
