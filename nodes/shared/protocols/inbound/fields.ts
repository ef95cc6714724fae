import type { Group } from '../../options/field';
import { readParams } from '../paramNames';
import type { ParamNames } from '../protocol';
import type { Question } from '../server';
import { readTools } from './tools';

/** What every API has beside its messages. */
export function readCommonFields(
	request: Group,
	names: ParamNames,
): Pick<Question, 'tools' | 'toolChoice' | 'params' | 'model'> {
	const { value: model } = request.fieldInAnyCase('model');
	return {
		...readTools(request),
		params: readParams(names, request),
		model: typeof model === 'string' ? model.trim() : undefined,
	};
}
