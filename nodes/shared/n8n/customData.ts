import type { IExecuteFunctions, INode, Workflow } from 'n8n-workflow';
import { sumBy } from '../base/collections';
import { asArray, asObject } from '../base/json';
import { isTrouble, OUTCOMES, type Outcome } from '../engine/outcome';
import type { Context } from './context';

const KEY = 'llm_outcome';
/** n8n drops all keys after the tenth in silence, and sets three itself in an agent's chat. */
const MOST_KEYS = 7;
const SETTER = /customData\.set(All)?\(([^)]*)/g;

type CustomData = IExecuteFunctions['customData'];

/** How many keys a node may set, in an Execution Data node's list or in code. */
function keysSetBy({ parameters }: INode): number {
	const inCode = [...JSON.stringify(parameters).matchAll(SETTER)].flatMap(([, all, values = '']) =>
		all ? values.split(',') : values,
	);
	return asArray(asObject(parameters.dataToSave).values).length + inCode.length;
}

/** The owner's keys come first, those of nodes that have yet to run included. */
function hasRoom(context: Context): boolean {
	const nodes = Object.values((context as Context & { workflow: Workflow }).workflow.nodes);
	return sumBy(nodes, keysSetBy) < MOST_KEYS;
}

/** n8n 1 has it only among an expression's variables. */
const customDataOf = (context: IExecuteFunctions): CustomData =>
	context.customData ??
	(context.getWorkflowDataProxy(0).$execution as { customData: CustomData }).customData;

/**
 * Marks the execution with the worst trouble of its requests, so that n8n's list can be searched for
 * it. One without trouble gets no mark, since n8n saves a mark before it responds, in half a millisecond.
 */
export function markExecution(context: Context, outcome: Outcome): void {
	if (!isTrouble(outcome)) return;
	try {
		const data = customDataOf(context as IExecuteFunctions);
		const marked = data.get(KEY) as Outcome | undefined;
		const isNews = marked ? OUTCOMES.indexOf(outcome) < OUTCOMES.indexOf(marked) : hasRoom(context);
		if (isNews) data.set(KEY, outcome);
	} catch {
		// A webhook has no execution yet, and a mark is never worth an answer.
	}
}
