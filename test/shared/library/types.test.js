const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const ts = require('typescript');
const { name, types } = require('../../../package.json');

const ROOT = join(__dirname, '../../..');
const PROGRAM = join(ROOT, 'program.mts');

/** The settings of a new project, with the package's own declarations checked too. */
const OPTIONS = {
	strict: true,
	exactOptionalPropertyTypes: true,
	noUncheckedIndexedAccess: true,
	module: ts.ModuleKind.NodeNext,
	lib: ['lib.es2022.d.ts'],
	types: ['node'],
	typeRoots: [join(ROOT, 'node_modules/@types')],
	paths: { [name]: [join(ROOT, types)] },
};

function compile(source) {
	const host = ts.createCompilerHost(OPTIONS);
	host.readFile = (path) => (path === PROGRAM ? source : ts.sys.readFile(path));
	const program = ts.createProgram([PROGRAM], OPTIONS, host);
	const ownFiles = program
		.getSourceFiles()
		.filter(({ fileName }) => !/node_modules/.test(fileName));
	const errors = ownFiles.flatMap((file) => ts.getPreEmitDiagnostics(program, file));
	return {
		errors: ts.formatDiagnostics(errors, host),
		imports: ownFiles.flatMap(({ text }) => ts.preProcessFile(text).importedFiles),
	};
}

test("the manual's examples compile as strict TypeScript, with no other package's types", () => {
	const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
	const examples = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
	const { errors, imports } = compile(examples.join('\n'));
	assert.equal(errors, '');
	const packages = imports
		.map(({ fileName }) => fileName)
		.filter((one) => !/^(\.|node:)/.test(one));
	assert.deepEqual(packages, [name]);
});

test('a program can name the type of its answers, and its mistakes do not compile', () => {
	const { errors } = compile(`
		import { createChain, type Result } from '${name}';

		type Place = { city: string | null };
		const providers = [{ provider: 'openai' as const, model: 'm' }];
		const chain = createChain<Place>({ providers, validate: ({ parsed }) => parsed.city !== null });
		const result: Result<Place> = await chain.run({
			model: 'm',
			messages: [{ role: 'developer', content: 'Be brief.' }],
			tools: [{ type: 'function', function: { name: 'find', strict: true } }],
		});
		createChain({ providers, validate: ({ parsed }) => parsed.city.length < 50 });

		// @ts-expect-error There may be no answer.
		result.parsed.city;
		// @ts-expect-error
		(await chain.stream({ prompt: 'Hi' }).result).parsed?.town;
		// @ts-expect-error
		createChain<Place>({ providers, validate: ({ parsed }) => parsed.town });
		// @ts-expect-error
		createChain({ providers, timeout: 5 });
	`);
	assert.equal(errors, '');
});
