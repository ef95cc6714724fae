/** Each destination has its own outbox, so one that fails neither repeats nor holds up another's alerts. */

import { hasHappened } from '../base/clock';
import { utcTime } from '../base/text';
import { cellOf, valueOf } from '../engine/cells';
import { nodeKeyOf } from '../engine/store';
import type { Occasion } from './compose';
import type { Delivery, Destination, Post } from './delivery';

/** The wait before the second try, so that a dead destination does not slow every request. It doubles. */
const FIRST_WAIT_MS = 30_000;
const LONGEST_PAUSE_MS = 3_600_000;
const MOST_TRIES = 10;
const MOST_WAITING = 20;

interface Waiting {
	post: Post;
	tries: number;
	/** Set before each try, so that no other request sends the alert meanwhile. */
	retryAt: number;
}

/** The alerts that a destination has not yet accepted. Stored as JSON; times are epoch ms. */
interface Outbox {
	waiting: Waiting[];
	changedAt: number;
	/** From the destination's Retry-After. */
	pausedUntil?: number;
}

type Sent = Array<{ post: Post; delivery: Delivery }>;

function dueIn({ waiting, changedAt, pausedUntil = 0 }: Outbox, now: number): Waiting[] {
	// The waits were set by a clock that ran ahead.
	if (!hasHappened(changedAt, now)) return waiting;
	return now < pausedUntil ? [] : waiting.filter(({ retryAt }) => retryAt <= now);
}

function withPosts(outbox: Outbox | undefined, posts: Post[], now: number): Outbox {
	const older = (outbox?.waiting ?? []).filter(({ post }) =>
		posts.every(({ topic }) => topic !== post.topic),
	);
	const newer = posts.map((post) => ({ post, tries: 0, retryAt: now }));
	return { changedAt: now, ...outbox, waiting: [...older, ...newer].slice(-MOST_WAITING) };
}

function takeDue(outbox: Outbox, now: number): Outbox {
	const due = dueIn(outbox, now);
	if (due.length === 0) return outbox;
	const waiting = outbox.waiting.map((one) =>
		due.includes(one)
			? { ...one, tries: one.tries + 1, retryAt: now + FIRST_WAIT_MS * 2 ** one.tries }
			: one,
	);
	return { waiting, changedAt: now };
}

function afterSending(outbox: Outbox | undefined, sent: Sent, now: number): Outbox | undefined {
	const waiting = (outbox?.waiting ?? []).filter(({ post, tries }) => {
		const delivery = sent.find((one) => one.post.id === post.id)?.delivery;
		return !delivery || ('problem' in delivery && tries < MOST_TRIES);
	});
	if (waiting.length === 0) return undefined;
	const waits = sent.map(({ delivery }) => ('problem' in delivery && delivery.waitMs) || 0);
	const pauseMs = Math.min(Math.max(...waits), LONGEST_PAUSE_MS);
	return { waiting, changedAt: now, pausedUntil: pauseMs ? now + pauseMs : outbox?.pausedUntil };
}

const asLate = (post: Post): Post => ({
	...post,
	text: `${post.text}\nThis alert is late. It was raised at ${utcTime(post.raisedAt)}.`,
});

/**
 * Sends new alerts, and the earlier ones whose next try is due. With neither, it costs no call to
 * the store.
 */
export async function flushOutbox(
	{ store, state, policy, origin }: Occasion,
	destination: Destination,
	posts: Post[],
): Promise<Sent> {
	// It is the node's, and not the address's, so that its alerts arrive once the address is mended.
	const cell = cellOf<Outbox>(
		policy.chainName,
		'outbox',
		`${destination.kind} ${nodeKeyOf(origin)}`,
	);
	const known = valueOf(state.cells, cell);
	if (posts.length === 0 && (!known || dueIn(known, state.now).length === 0)) return [];

	const { before, now } = await store.update(cell, (outbox, now) =>
		takeDue(withPosts(outbox, posts, now), now),
	);
	const due = dueIn(withPosts(before, posts, now), now);
	if (due.length === 0) {
		const delivery = { problem: 'it asked for a pause, after which a later request tries again' };
		return posts.map((post) => ({ post, delivery }));
	}

	// Side by side, so that the time limit holds for all of them together.
	const sent = await Promise.all(
		due.map(async ({ post }) => ({
			post,
			delivery: await destination.send(posts.includes(post) ? post : asLate(post)),
		})),
	);
	await store.update(cell, (outbox, now) => afterSending(outbox, sent, now));
	return sent;
}
