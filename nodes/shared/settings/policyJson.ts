import type { Field, Group } from '../options/field';

/** The `policyJson` document, which several workflows can share. */
export class PolicyDocument {
	private readonly root: Group;
	private readonly sections = new Map<string, Group>();

	constructor(document: Field) {
		this.root = document.group();
	}

	section(key: string): Group {
		const section = this.sections.get(key) ?? this.root.field(key).group();
		this.sections.set(key, section);
		return section;
	}

	/** `path` is a key, or `section.key`. */
	readonly field = (path: string): Field => {
		const [first = '', second] = path.split('.');
		return second ? this.section(first).field(second) : this.root.field(first);
	};

	refuseUnknown(): void {
		for (const group of [this.root, ...this.sections.values()]) group.refuseUnknown();
	}
}
