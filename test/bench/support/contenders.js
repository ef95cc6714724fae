// What the sections that time workflows in real n8n share.

const assert = require('node:assert/strict');
const { answerTo, newQuestion } = require('./texts');

/** n8n's two engines for expressions. */
const ENGINES = {
	// It builds a new isolate in the background. Without a pause every other request waits for that
	// and takes twice as long, and chance decides on which side of the gap a median falls.
	default: { pauseMs: 80 },
	legacy: { env: { N8N_EXPRESSION_ENGINE: 'legacy' } },
};

const contender = (name, { ask, answerIn }, mostRatio) => ({
	name,
	mostRatio,
	prepare: newQuestion,
	run: ({ prompt }) => ask(prompt),
	check({ status, text, body }, { ticket }) {
		assert.equal(status, 200, `${name} answered ${text}`);
		assert.equal(answerIn(body), answerTo(ticket));
	},
});

module.exports = { ENGINES, contender };
