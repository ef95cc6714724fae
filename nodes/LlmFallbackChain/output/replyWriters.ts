import type { IExecuteFunctions, INode } from 'n8n-workflow';
import { asObject } from '../../shared/base/json';
import { nodeOf } from '../../shared/n8n/context';
import { Graph } from '../graph';

const JSON_RULES = ['requireJson', 'requiredKeys', 'jsonExample', 'jsonSchema'];

const optionOf = ({ parameters }: INode, name: string): unknown =>
	asObject(parameters.options)[name];

/** Whether the owner has set Stream Output, so that nothing needs to be inferred. */
export const isStreamingChosen = (node: INode): boolean =>
	optionOf(node, 'streamOutput') !== undefined;

/** Whether a node sends text to whoever started a streaming execution. */
function writesReply(node: INode): boolean {
	const { operation = 'generate', validation } = node.parameters;
	const mayStream = optionOf(node, 'enableStreaming') !== false;
	switch (node.type.slice(node.type.lastIndexOf('.') + 1)) {
		case 'agent':
			return mayStream && node.typeVersion >= 2.1;
		case 'respondToWebhook':
			return mayStream;
		case 'chat':
			return true;
		case 'llmFallbackChain':
			return (
				operation === 'generate' &&
				optionOf(node, 'streamOutput') !== false &&
				!JSON_RULES.some((rule) => asObject(validation)[rule])
			);
		default:
			return false;
	}
}

/** What a sub-workflow holds cannot be seen from here. */
const mayWriteReply = (node: INode): boolean =>
	writesReply(node) || node.type === 'n8n-nodes-base.executeWorkflow';

/** The nodes on branches that run together with this node's. The other side of an If does not. */
function nodesBeside(graph: Graph, self: INode, earlier: INode[]): INode[] {
	const onPath = new Set([self, ...earlier].map(({ name }) => name));
	const isOnPath = ({ name }: INode) => onPath.has(name);
	const forks = earlier
		.flatMap(({ name }) => graph.targets(name))
		.filter((targets) => targets.some(isOnPath));
	return graph.from(forks.flat().filter((node) => !isOnPath(node)));
}

/** Whether another node writes the reply when this one's item leaves by `output`. */
export function hasOtherWriter(context: IExecuteFunctions, output: number): boolean {
	// The calling workflow cannot be seen from a sub-workflow.
	if (context.getMode() === 'integrated') return true;

	const graph = new Graph(context);
	const self = nodeOf(context);
	const earlier = graph.before(self.name);
	const later = graph.from(graph.targets(self.name)[output] ?? []);
	const others = [...later, ...nodesBeside(graph, self, earlier)];
	return (
		others.some((node) => node.name !== self.name && mayWriteReply(node)) ||
		// An earlier node of this type has left the reply to this one, unless it was told to stream.
		earlier.some(
			(node) => writesReply(node) && (node.type !== self.type || isStreamingChosen(node)),
		)
	);
}
