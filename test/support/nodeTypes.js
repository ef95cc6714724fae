const { join } = require('node:path');
const { NodeHelpers } = require('n8n-workflow');
const manifest = require('../../package.json');

/** A node or a credential, as n8n loads it from the manifest. */
function load(file) {
	const path = join(__dirname, '../..', file);
	const [Class] = Object.values(require(path));
	return Object.assign(new Class(), { path });
}

const nodes = manifest.n8n.nodes.map(load);
const credentials = manifest.n8n.credentials.map(load);

/** `type` may have the package's name in front, and "Tool" behind. Without a version, the newest. */
function nodeType(type, version) {
	const name = type.split('.').at(-1).replace(/Tool$/, '');
	const node = nodes.find(({ description }) => description.name === name);
	return node && NodeHelpers.getVersionedNodeType(node, version);
}

module.exports = { credentials, nodes, nodeType };
