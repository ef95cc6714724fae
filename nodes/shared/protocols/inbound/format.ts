import type { Field } from '../../options/field';
import type { AnswerFormat } from '../server';

/** Chat Completions nests a schema under `json_schema`. The other APIs have it beside `type`. */
export function readFormat(field: Field, nestedIn?: 'json_schema'): AnswerFormat | undefined {
	if (field.isBlank) return undefined;
	const format = field.group();
	const typeField = format.field('type');
	const type = typeField.oneOf(['text', 'json_object', 'json_schema']);
	if (!type) typeField.fail('is missing');
	if (type === 'text') return undefined;
	if (type === 'json_object') return { type: 'object' };

	const wrapper = nestedIn ? format.field(nestedIn).group() : format;
	const written = wrapper.field('schema');
	const description = wrapper.field('description').text();
	const schema = written.object() ?? written.fail('is missing');
	return {
		type: 'schema',
		field: written,
		schema: description ? { description, ...schema } : schema,
	};
}
