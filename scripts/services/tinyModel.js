// A Llama of 100 KB with random weights, in llama.cpp's file format.
// https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

const WIDTH = 32;
const ALIGNMENT = 32;
const TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };

const CHAT_TEMPLATE =
	"{% for m in messages %}{{ m.role + ': ' + m.content + '\\n' }}{% endfor %}assistant:";

/** Each token with its kind: unknown, control, a byte, or normal. */
const VOCABULARY = [
	['<unk>', 2],
	['<s>', 3],
	['</s>', 3],
	...Array.from({ length: 256 }, (_, byte) => [
		`<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
		6,
	]),
	['▁', 1],
];

/** It writes only small letters, since the server refuses its own output when that is not UTF-8. */
const LOUDNESS = VOCABULARY.map(([text]) => (/^<0x(6[1-9A-F]|7[0-9A])>$/.test(text) ? 20 : 0));

const METADATA = {
	'general.architecture': ['string', 'llama'],
	'llama.context_length': ['uint32', 4096],
	'llama.embedding_length': ['uint32', WIDTH],
	'llama.feed_forward_length': ['uint32', WIDTH],
	'llama.block_count': ['uint32', 1],
	'llama.attention.head_count': ['uint32', 1],
	'llama.attention.layer_norm_rms_epsilon': ['float32', 1e-5],
	'tokenizer.chat_template': ['string', CHAT_TEMPLATE],
	'tokenizer.ggml.model': ['string', 'llama'],
	'tokenizer.ggml.tokens': ['array', ['string', VOCABULARY.map(([text]) => text)]],
	'tokenizer.ggml.token_type': ['array', ['int32', VOCABULARY.map(([, kind]) => kind)]],
};

const inBlock = (names, shape) => names.split(' ').map((name) => [`blk.0.${name}`, shape]);

const TENSORS = [
	['token_embd', [WIDTH, VOCABULARY.length]],
	['output', [WIDTH, VOCABULARY.length]],
	['output_norm', [WIDTH]],
	...inBlock('attn_norm ffn_norm', [WIDTH]),
	...inBlock('attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down', [WIDTH, WIDTH]),
];

const bytesOf = (typedArray) => Buffer.from(typedArray.buffer);

const encode = {
	uint32: (value) => bytesOf(Uint32Array.of(value)),
	int32: (value) => bytesOf(Int32Array.of(value)),
	uint64: (value) => bytesOf(BigUint64Array.of(BigInt(value))),
	float32: (value) => bytesOf(Float32Array.of(value)),
	string: (text) => [encode.uint64(Buffer.byteLength(text)), Buffer.from(text)],
	array: ([type, values]) => [
		encode.uint32(TYPES[type]),
		encode.uint64(values.length),
		values.map(encode[type]),
	],
};

/** The bytes of the model. They are the same each time, since the weights come from a fixed seed. */
function tinyModel() {
	let seed = 1;
	const weight = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;

	let offset = 0;
	const tensors = TENSORS.map(([name, shape]) => {
		const length = shape.reduce((product, size) => product * size);
		const scale = (at) => (name === 'output' ? LOUDNESS[Math.floor(at / WIDTH)] : 1);
		const data = bytesOf(Float32Array.from({ length }, (_, at) => weight() * scale(at)));
		const info = [
			encode.string(`${name}.weight`),
			encode.uint32(shape.length),
			shape.map(encode.uint64),
			encode.uint32(0), // 32-bit floats
			encode.uint64(offset),
		];
		offset += data.length;
		return { info, data };
	});

	const metadata = Object.entries(METADATA).map(([key, [type, value]]) => [
		encode.string(key),
		encode.uint32(TYPES[type]),
		encode[type](value),
	]);
	const header = Buffer.concat(
		[
			Buffer.from('GGUF'),
			encode.uint32(3),
			encode.uint64(tensors.length),
			encode.uint64(metadata.length),
			metadata,
			tensors.map(({ info }) => info),
		].flat(Infinity),
	);
	const padding = Buffer.alloc(-header.length & (ALIGNMENT - 1));
	return Buffer.concat([header, padding, ...tensors.map(({ data }) => data)]);
}

module.exports = { tinyModel };
