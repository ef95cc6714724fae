/** What self-hosted models leave in their text when a server does not parse their chat template. */

type Block = [opening: string, closing: string];

/** From each model's chat template, and the reasoning parsers of vLLM and llama.cpp. */
export const REASONING_BLOCKS: Block[] = [
	['<think>', '</think>'], // DeepSeek, Qwen, GLM
	['<thinking>', '</thinking>'], // Nova
	['<thought>', '</thought>'], // EXAONE
	['<reasoning>', '</reasoning>'], // gpt-oss on Bedrock
	['[THINK]', '[/THINK]'], // Magistral
	['◁think▷', '◁/think▷'], // Kimi
	['<seed:think>', '</seed:think>'], // Seed-OSS
	['<mm:think>', '</mm:think>'], // MiniMax
	['<|channel>thought', '<channel|>'], // Gemma
	['<unused94>', '<unused95>'], // MedGemma
	['<|START_THINKING|>', '<|END_THINKING|>'], // Command
	['<|begin_of_thought|>', '<|end_of_thought|>'], // OpenThinker
	['<|inner_prefix|>', '<|inner_suffix|>'], // Apertus
	['<|channel|>analysis', '<|channel|>final<|message|>'], // gpt-oss
	['<|channel|>commentary', '<|channel|>final<|message|>'],
];

/** Tokens that open the model's turn. A space tells `<s>` from HTML's strike-through. */
export const START_TOKENS = [
	'<s> ',
	'<bos>',
	'<|begin_of_text|>',
	'<｜begin▁of▁sentence｜>',
	'<|im_start|>assistant',
	'<|start|>assistant',
	'<|start_header_id|>assistant<|end_header_id|>',
	'<start_of_turn>model',
	'<|turn>model',
	'<|assistant|>',
	'<｜Assistant｜>',
	'<|START_RESPONSE|>',
	'<|begin_of_solution|>',
];

/** Tokens at which the server should have stopped. */
export const END_TOKENS = [
	'</s>',
	'<eos>',
	'<end_of_turn>',
	'<turn|>',
	'<|im_end|>',
	'<|endoftext|>',
	'<|end_of_text|>',
	'<|end_of_turn|>',
	'<|eot_id|>',
	'<|eom_id|>',
	'<|eot|>',
	'<|eos|>',
	'<|end|>',
	'<|return|>',
	'<|user|>',
	'<｜end▁of▁sentence｜>',
	'<|END_RESPONSE|>',
	'<|END_OF_TURN_TOKEN|>',
	'<|end_of_solution|>',
	'<seed:eos>',
	'[|endofturn|]',
];

/** GLM's vision models put these around the result, anywhere in the answer. */
export const BOX_TOKENS = ['<|begin_of_box|>', '<|end_of_box|>'];

/** What opens a tool call, from the tool parsers of vLLM and llama.cpp. */
export const TOOL_CALL_TOKENS = [
	'<tool_call>', // Hermes, Qwen, GLM
	'<tool_calls>', // Jamba, Hunyuan
	'<function=', // Llama, Qwen Coder
	'<function_calls>', // OLMo
	'<|python_tag|>', // Llama
	'[TOOL_CALLS]', // Mistral
	'[TOOL_REQUEST]', // LM Studio
	'<TOOLCALL>', // Nemotron
	'<｜DSML｜', // DeepSeek
	'<｜tool▁calls▁begin｜>',
	'<｜tool▁call▁begin｜>',
	'<|tool_calls_section_begin|>', // Kimi
	'<|tool_call_begin|>',
	'<|tool_call_start|>', // LFM
	'<|tool_call|>', // Granite
	'<|tool_call>', // Gemma
	'<start_function_call>',
	'<|START_ACTION|>', // Command
	'<minimax:tool_call>',
	'<seed:tool_call>',
	'<longcat_tool_call>',
];

const CODE = '```[^]*?```|`[^`\\n]+`';
/** An answer with more matches than this is about them. */
const MOST_MATCHES = 100;

/** The first matches of a pattern that lie outside Markdown code. */
export function findOutsideCode(text: string, pattern: RegExp): RegExpExecArray[] {
	if (!pattern.test(text)) return [];
	const scanner = new RegExp(`${CODE}|${pattern.source}`, `g${pattern.flags}`);
	const found = [];
	for (let match; found.length < MOST_MATCHES && (match = scanner.exec(text));) {
		if (text[match.index] !== '`') found.push(match);
	}
	return found;
}

/** The text before and after a tag, when a sentence or a table speaks of that tag. */
const MENTIONS: Array<[before: RegExp, after: RegExp]> = [
	[/(^|[\s(])(["'`]|\*\*?)$/, /^["'`*]/],
	[/[(（「『“‘«„]$/, /^/],
	[/[^]$/, /^ ?([,;)，。、）」』”»]|[.:](\s|$))/],
	[/[^\s.!?。！？}\]] $/, /^( \S|$)/],
	[/ $/, /^ \p{Ll}+ \p{Ll}/u],
	[/(:|(^|\n)[-*]) $/, /^/],
	[/[\p{sc=Han}\p{sc=Hiragana}]$/u, /^[\p{sc=Han}\p{sc=Hiragana}]/u],
];
const CONTEXT_LENGTH = 24;

/** The text before and after a tag that stands in a JSON string. */
const STRING_START = /(?:[{[]|["\d\]}el]\s?[,:])\s*"(?:[^"\\\n]|\\.)*$/;
const STRING_END = /^(?:[^"\\\n]|\\.)*"\s*(?:[:}\]]|,\s*["{[\d])/;
const LONGEST_STRING = 4000;

function isInJsonString(text: string, index: number): boolean {
	const before = text.slice(Math.max(0, index - LONGEST_STRING), index);
	return STRING_END.test(text.slice(index, index + LONGEST_STRING)) && STRING_START.test(before);
}

/** Whether a tag is part of what the answer says, and not markup. */
export function isMention(text: string, { index, 0: tag }: RegExpExecArray): boolean {
	if (isInJsonString(text, index)) return true;
	const before = text.slice(Math.max(0, index - CONTEXT_LENGTH), index);
	const after = text.slice(index + tag.length, index + tag.length + CONTEXT_LENGTH);
	return MENTIONS.some(([left, right]) => left.test(before) && right.test(after));
}
