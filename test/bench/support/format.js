const asCount = (count) => count.toLocaleString('en');

const threeDigits = (number) => (Math.abs(number) < 100 ? number.toPrecision(3) : number.toFixed());

const asMs = (ms) => `${threeDigits(ms)} ms`;

const asRatio = (ratio) => `${ratio.toFixed(2)}×`;

/** The cells for a timing. The middle half of its samples shows how steady the machine was. */
const timingCells = ({ medianMs, lowMs, highMs }) => ({
	Median: asMs(medianMs),
	'Middle half': `${threeDigits(lowMs)} to ${asMs(highMs)}`,
});

module.exports = { asCount, asMs, asRatio, timingCells };
