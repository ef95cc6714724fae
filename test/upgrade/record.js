// The records are what a release itself stored or showed. They never change.

const { readFileSync } = require('node:fs');
const { join } = require('node:path');

const recordPath = (name) => join(__dirname, 'records', name);

const readRecord = (name) => JSON.parse(readFileSync(recordPath(name), 'utf8'));

module.exports = { readRecord, recordPath };
