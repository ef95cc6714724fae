/** Gives a function that moves the time of day on by so many seconds, until the test ends. */
function movableClock(t) {
	const realNow = Date.now;
	let aheadMs = 0;
	t.mock.method(Date, 'now', () => realNow() + aheadMs);
	return (seconds) => (aheadMs += seconds * 1000);
}

module.exports = { movableClock };
