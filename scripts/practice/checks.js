// The building blocks of every vendor's request checks.

/** Carries the reply with which a vendor turns a request down. */
class Rejection extends Error {
	constructor(reply) {
		super(`Rejected with ${reply.status}`);
		this.reply = reply;
	}
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const isText = (value) => typeof value === 'string' && value.trim() !== '';
const isFilledList = (value) => Array.isArray(value) && value.length > 0;
const isBase64 = (value) => isText(value) && !/[^A-Za-z0-9+/=]/.test(value);

/** A vendor's two checks, from its reply to an invalid request and its reply to an unknown field. */
function checksFor({ invalid, unknownField }) {
	function demand(condition, message, details) {
		if (!condition) throw new Rejection(invalid(message, details));
	}

	/** `fields` is a space-separated list; `at` is where `object` stands in the request. */
	function allowOnly(object, fields, at = '') {
		demand(isObject(object), `${at}: expected an object`);
		const known = fields.split(/\s+/);
		const field = Object.keys(object).find((key) => !known.includes(key));
		if (field) throw new Rejection(unknownField(at ? `${at}.${field}` : field));
	}

	return { allowOnly, demand };
}

const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'];

module.exports = { IMAGE_TYPES, Rejection, checksFor, isBase64, isFilledList, isObject, isText };
