/** What n8n hands the editor in place of a saved secret, and swaps back if it returns unchanged. */
export const MASK = '__n8n_BLANK_VALUE_e5362baf-c777-4d57-a609-6eaf1f9e87f6';

/** The endpoint is open to the internet, and whoever guesses a key spends the owner's money. */
export const SHORTEST_KEY = 16;

const SLOT_COUNT = 30;

export interface CallerSlot {
	label: string;
	nameField: string;
	keyField: string;
}

/**
 * Each caller has two fields of the credential to itself. In a list of rows, n8n would restore
 * masked keys by position, and deleting a row would hand its key to the next caller.
 */
export const CALLER_SLOTS: CallerSlot[] = Array.from({ length: SLOT_COUNT }, (_, index) => ({
	label: `Caller ${index + 1}`,
	nameField: `caller${index + 1}Name`,
	keyField: `caller${index + 1}Key`,
}));
