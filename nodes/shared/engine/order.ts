import type { Row } from '../chat/model';

/** Neighbouring rows that have a weight form one group. Every other row is a group of its own. */
function groupsOf(rows: Row[]): Row[][] {
	const groups: Row[][] = [];
	for (const row of rows) {
		const last = groups.at(-1);
		if (row.weight !== undefined && last?.[0]?.weight !== undefined) last.push(row);
		else groups.push([row]);
	}
	return groups;
}

/** Each row comes first in proportion to its weight (Efraimidis and Spirakis's weighted shuffle). */
function shuffled(group: Row[], random: () => number): Row[] {
	if (group.length === 1) return group;
	return group
		.map((row) => ({ row, key: row.weight ? random() ** (1 / row.weight) : -1 }))
		.sort((a, b) => b.key - a.key)
		.map(({ row }) => row);
}

export interface Order {
	/** As one request tries them. */
	rows: Row[];
	/** The first row of the owner's list, with the neighbours that share its traffic. */
	primary: Row[];
}

export function orderRows(rows: Row[], preferred: string | undefined, random: () => number): Order {
	const groups = groupsOf(rows).map((group) => shuffled(group, random));
	const rank = (row: Row) => (row.name === preferred ? 0 : 1);
	return { rows: groups.flat().sort((a, b) => rank(a) - rank(b)), primary: groups[0] ?? [] };
}
