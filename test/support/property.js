const fc = require('fast-check');

/** Seeded, so that a failure here is a failure everywhere. */
const holds = (...arbitrariesAndCheck) =>
	fc.assert(fc.property(...arbitrariesAndCheck), { seed: 20261225, numRuns: 1000 });

module.exports = { fc, holds };
