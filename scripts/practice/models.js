const FILLER_COUNT = 120;

/** A few real names after enough made-up ones that only a client that pages ever sees them. */
function modelIds(family, realIds) {
	const fillers = Array.from({ length: FILLER_COUNT }, (_, n) => `${family}-practice-${n + 1}`);
	return [...fillers, ...realIds];
}

module.exports = { modelIds };
