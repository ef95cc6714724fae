import { asObject, isObject, parseJson, type JsonObject } from '../../base/json';
import type { Cause } from './causes';
import { classify } from './classify';
import { readProviderError } from './providerError';

const LONGEST_NOTICE = 1000;

/** "API Error: 529 …", "Error 429: …", "[Proxy error] …", "Error code: 401 - …", "请求失败：…". */
const LABEL =
	/^\W{0,6}(?:(?:[a-z]+ ){0,2}[\w.]*error(?: code)?|request failed(?: with status(?: code)?)?|错误|请求失败)\**(?: \(?([45]\d\d)\)?\**(?=$|:| [-–{])|(?=[:：\]]))\W{0,4}(?:(?:HTTP |status )?([45]\d\d)\b)?/i;

/** A label that names a gateway as the speaker, as in "[Proxy Error]" or "Upstream error:". */
const FROM_A_GATEWAY = /proxy|gateway|upstream|relay|provider|\bapi\b/i;
/** A status after a label, as in "… answered 503 Service Unavailable" or "… (HTTP 429)". */
const STATUS =
	/(?<=\b(?:HTTP|[Ss]tatus(?: code)?|answered|returned|with):? )[45]\d\d\b|\b[45]\d\d(?= [A-Z][a-z]+ [A-Z])/;

/** An answer that explains an error, where a notice only states one. */
const EXPLAINS =
	/\b(means?|meaning|indicates?|occurs?|happens?|usually|typically|when|if you|for example)\b|```|\n[-*\d]|表示|意味|通常|如果/i;
/** Without a label, a notice must be about the API. A good answer may speak of a low balance too. */
const ABOUT_THE_API = /\b(key|api|tokens?|model)\b|令牌|密钥|模型/i;
const NOTICED: Cause[] = ['noCredit', 'badKey', 'rateLimited'];

/**
 * The error that a gateway has sent as the assistant's text. Only the lack of counted tokens tells
 * it from a model that was asked to write such a text, so the caller must check that.
 */
export function errorInText(text: string): JsonObject | undefined {
	if (text.length > LONGEST_NOTICE || EXPLAINS.test(text)) return undefined;
	const json = parseJson(text);
	if (json !== undefined) {
		const { error, type = 'error', ...others } = asObject(json);
		const isError = isObject(error) && error.message && error.type && type === 'error';
		return isError && Object.keys(others).length === 0 ? error : undefined;
	}

	const [label, before, after] = LABEL.exec(text) ?? [];
	const error = { message: text, code: before ?? after ?? (label && STATUS.exec(text)?.[0]) };
	if (error.code) return error;
	const isNotice = label !== undefined || ABOUT_THE_API.test(text);
	// Status 400 implies no cause, so only the words of the text can give one.
	if (isNotice && NOTICED.includes(classify(readProviderError(400, error)))) return error;
	return FROM_A_GATEWAY.test(label ?? '') ? { ...error, code: '502' } : undefined;
}
