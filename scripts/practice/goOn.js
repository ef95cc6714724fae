// @ts-check
// How a practice model knows that it is asked to go on from an answer that was cut off.

const GO_ON = /^Your answer was cut off\..*\n\n([^]+)/;

/**
 * The text that the reply is to begin with, from a request's body in any protocol, or ''.
 * @param {unknown} body
 * @returns {string}
 */
function anchorIn(body) {
	if (typeof body === 'string') return GO_ON.exec(body)?.[1] ?? '';
	if (typeof body !== 'object' || body === null) return '';
	return Object.values(body).map(anchorIn).findLast(Boolean) ?? '';
}

module.exports = { anchorIn };
