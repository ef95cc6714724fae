exports.createChain = require('./dist/nodes/shared/library').createChain;
