const { randomBytes } = require('node:crypto');

/** Letters and digits only, which every vendor takes in an id or a signature. */
const randomId = (length) => randomBytes(length).toString('hex').slice(0, length);

module.exports = { randomId };
