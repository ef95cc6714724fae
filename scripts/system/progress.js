/** Says what is going on and, once it is over, how long it took. */
async function withProgress(activity, work) {
	const startedAt = performance.now();
	console.log(`${activity}...`);
	const result = await work();
	console.log(`  done in ${Math.round((performance.now() - startedAt) / 1000)} s`);
	return result;
}

module.exports = { withProgress };
