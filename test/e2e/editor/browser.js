// A headless Chromium that can reach this machine only.

const { chromium } = require('playwright-core');
const { registerCleanup } = require('../../../scripts/system/cleanup');
const { findProgram } = require('../../../scripts/toolchain/programs');

/** Far more than any step needs, so that a busy machine is only slow. */
const PATIENCE_MS = 90_000;

async function startBrowser() {
	const executablePath = await findProgram({
		name: 'chromium',
		advice: 'This needs `chromium` on PATH. On Debian: apt-get install chromium.',
	});
	const browser = await chromium.launch({
		executablePath,
		args: [
			'--disable-gpu',
			'--no-proxy-server',
			'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
		],
	});
	// Playwright ends the browser itself when this process is on its way out.
	registerCleanup({ undo: () => browser.close(), undoNow() {} });

	return {
		/** `options` are those of Playwright's `newPage`. */
		async newPage(options) {
			const page = await browser.newPage(options);
			page.setDefaultTimeout(PATIENCE_MS);
			return page;
		},
	};
}

module.exports = { PATIENCE_MS, startBrowser };
