import type { Row } from '../../chat/model';

/** A row's number from 0 to 1. Among rows of equal weight, the highest comes first. */
export type Draw = (row: Row) => number;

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
function shuffled(group: Row[], draw: Draw): Row[] {
	if (group.length === 1) return group;
	return group
		.map((row) => ({ row, key: row.weight ? draw(row) ** (1 / row.weight) : -1 }))
		.sort((a, b) => b.key - a.key)
		.map(({ row }) => row);
}

export interface Order {
	/** As one request tries them. */
	rows: Row[];
	/** The first row of the owner's list, with the neighbours that share its traffic. */
	primary: Row[];
	/** The names of the rows that are meant to answer: the preferred one, or else the primary. */
	firstChoice: string[];
}

export function orderRows(rows: Row[], preferred: string | undefined, draw: Draw): Order {
	const groups = groupsOf(rows).map((group) => shuffled(group, draw));
	const [primary = []] = groups;
	const rank = (row: Row) => (row.name === preferred ? 0 : 1);
	const firstChoice = preferred ? [preferred] : primary.map(({ name }) => name);
	return { rows: groups.flat().sort((a, b) => rank(a) - rank(b)), primary, firstChoice };
}
