const { chownSync, mkdtempSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { removeAtExit } = require('./cleanup');

/** The account for servers that refuse to run as root: `nobody` under root, else the caller's own. */
const UNPRIVILEGED = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** A private temporary folder that is gone when the script ends. */
function scratchFolder(name, { owner } = {}) {
	// Root's own temporary folder may be closed to the other account.
	const path = mkdtempSync(join(owner ? '/tmp' : tmpdir(), `llm-chain-${name}-`));
	const handOver = (file) => owner && chownSync(file, owner.uid, owner.gid);
	handOver(path);
	return {
		path,
		remove: removeAtExit(path),
		write(fileName, content) {
			const file = join(path, fileName);
			writeFileSync(file, content, { mode: 0o600 });
			handOver(file);
			return file;
		},
	};
}

module.exports = { UNPRIVILEGED, scratchFolder };
