const assert = require('node:assert/strict');
const { test } = require('node:test');
const ts = require('typescript');
const library = require('../..');
const { scripts } = require('../../package.json');
const { assertAsReleased, recordPath } = require('./record');

test('the library has the released exports, and the package the released commands', () => {
	const released = ['build', 'start', 'practice', 'test', 'test:e2e', 'bench', 'lint', 'format'];
	assertAsReleased('exports.json', {
		exports: Object.keys(library),
		commands: [...released, 'typecheck'].filter((name) => name in scripts),
	});
});

test('a program written against the released types still compiles', () => {
	const options = {
		strict: true,
		skipLibCheck: true,
		module: ts.ModuleKind.Node16,
		types: ['node'],
	};
	const program = ts.createProgram([recordPath('types/program.ts')], options);
	const errors = ts
		.getPreEmitDiagnostics(program)
		.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
	assert.deepEqual(errors, []);
});
