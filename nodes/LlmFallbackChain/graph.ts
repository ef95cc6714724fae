import type { IExecuteFunctions, INode, Workflow } from 'n8n-workflow';

/** The workflow's enabled nodes and their main connections. */
export class Graph {
	private readonly workflow: Workflow;

	constructor(context: IExecuteFunctions) {
		// No public method tells which output a connection leaves from.
		this.workflow = (context as IExecuteFunctions & { workflow: Workflow }).workflow;
	}

	/** The nodes that each output feeds. A disabled node only passes items on, so it is looked through. */
	targets(name: string, passed = new Set<string>()): INode[][] {
		const outputs = this.workflow.connectionsBySourceNode[name]?.main ?? [];
		return outputs.map((connections) => {
			const skipped = new Set(passed).add(name);
			return (connections ?? []).flatMap(({ node, index }) => {
				const target = this.workflow.getNode(node);
				if (!target?.disabled) return target ?? [];
				return index === 0 && !skipped.has(node) ? (this.targets(node, skipped)[0] ?? []) : [];
			});
		});
	}

	/** These nodes, and all that follow them. */
	from(nodes: INode[]): INode[] {
		const reached = new Set(nodes);
		for (const { name } of reached) for (const next of this.targets(name).flat()) reached.add(next);
		return [...reached];
	}

	before(name: string): INode[] {
		return this.workflow
			.getParentNodes(name)
			.flatMap((parent) => this.workflow.getNode(parent) ?? [])
			.filter((node) => !node.disabled && node.name !== name);
	}
}
