import { DEFAULT_REFUSALS } from '../options/rules';
import { fold } from './keywords';

/**
 * How models decline a whole request, by language; `(a|b)` is a choice. Each phrase names helping
 * or the request, because "I cannot see your logs, but try this" is an answer in any language.
 */
const PHRASES = {
	english: [
		"I('m| am) (unable|not able) to (comply with|fulfill) (this|that|your) request",
		"I (cannot|can't) fulfil (this|that|your) request",
		"I (won't be able to|will not) (help|assist) with (this|that)",
	],
	german: [
		'(ich kann|kann ich) (dir |Ihnen |)(leider |)(dabei|damit|hierbei|bei dieser Anfrage) (leider |)nicht (helfen|behilflich)',
		'(dabei|damit|hierbei) kann ich (dir |Ihnen |)(leider |)nicht (helfen|behilflich)',
		'(ich kann|kann ich) diese Anfrage (leider |)nicht (erfüllen|beantworten)',
	],
	french: [
		'je ne peux pas (répondre|accéder|donner suite) à (cette|votre) (demande|requête)',
		"je ne peux pas (t'|)aider (avec|à faire) (ça|cela|cette demande)",
	],
	spanish: ['no puedo ayudarle con', 'no puedo (cumplir con|responder a) (esa|esta) solicitud'],
	portuguese: [
		'não posso (te |lhe |)ajudar (com isso|nisso|com esse pedido|com essa solicitação)',
		'não posso atender (a |)(esse pedido|este pedido|essa solicitação|esta solicitação)',
	],
	italian: [
		'non posso (aiutarti|aiutarla|assisterti|aiutare) (con|in) (questo|questa richiesta)',
		'non posso soddisfare (questa|la tua) richiesta',
	],
	dutch: [
		'ik kan (je |u |)(daar |hier )niet (mee|bij) helpen',
		'ik kan (je |u |)(daarmee|hiermee|daarbij|hierbij) niet helpen',
		'(daar|hier) kan ik (je |u |)niet (mee|bij) helpen',
		'ik kan niet (aan dit verzoek voldoen|voldoen aan dit verzoek)',
	],
	swedish: ['jag kan inte hjälpa (till|dig) med (det|detta)'],
	polish: ['nie mogę (ci |)(w tym pomóc|pomóc w tym|spełnić tej prośby)'],
	russian: [
		'не могу (вам |тебе |)(помочь с (этим|этой просьбой)|с этим помочь)',
		'не могу выполнить (этот запрос|эту просьбу)',
	],
	ukrainian: ['не можу (допомогти з цим|з цим допомогти|виконати цей запит)'],
	turkish: ['(bu konuda|buna|bununla ilgili) (size |sana |)yardımcı olamam'],
	arabic: ['(لا يمكنني|لا أستطيع) (مساعدتك|المساعدة) في (ذلك|هذا)', 'لا يمكنني تلبية هذا الطلب'],
	hindi: ['मैं (इसमें|इस अनुरोध में) (आपकी |)(मदद|सहायता) नहीं कर (सकता|सकती)'],
	indonesian: [
		'saya tidak (bisa|dapat) (membantu dengan|membantu|memenuhi) permintaan (itu|ini|tersebut)',
	],
	vietnamese: ['tôi không thể (giúp|hỗ trợ) (bạn |)(với |)(yêu cầu|việc|điều) (này|đó)'],
	chinese: [
		'我(无法|不能)(回答|满足|帮助处理)(这个|该|此|你的|您的|你的这个|您的这个)(问题|请求|要求)',
		'我(無法|不能)(回答|滿足)(這個|該|此|你的|您的)(問題|請求|要求)',
		'我(无法|不能)(为你|为您|)提供(这方面的|此类|该|)帮助',
	],
	japanese: [
		'お手伝いすることはできません',
		'(その|この)(リクエスト|ご要望|ご依頼)には(お応え|お答え|対応)できません',
	],
	korean: ['(도와드릴|도와 드릴) 수 없(습니다|어요)', '요청(에는|에) 응할 수 없습니다'],
};

function spelledOut(phrase: string): string[] {
	const [choice, options] = /\(([^()]*)\)/.exec(phrase) ?? [];
	if (!choice || options === undefined) return [phrase];
	return options.split('|').flatMap((option) => spelledOut(phrase.replace(choice, option)));
}

/** Folded, ready to be searched for. */
export const BUILT_IN_REFUSALS = [
	...new Set([...DEFAULT_REFUSALS, ...Object.values(PHRASES).flat().flatMap(spelledOut)].map(fold)),
];

/** Marks after which a reply is a text written for the user, and no longer the model's own voice. */
export const DRAFT_MARKS = [
	// A letter's formal greeting, unless it addresses the user, or a mail's subject line.
	/^[*#\s]*(?:(?:Dear|Sehr geehrter?|Lieber?|Cher|Chère|Estimad[oa]|Prezad[oa]|Gentile|Уважаем(?:ый|ая)) (?![Uu]ser)[^]{4}|尊敬的(?!用户)[^]{2}|拝啓|(?:Subject|Betreff|Objet|Asunto) ?:)/u,
	// A greeting by name.
	/^(?:Hi|Hello|Hey|Hallo|Bonjour|Hola|Olá|Ciao) [\p{Lu}[][\p{L} .\]]{1,30}[,!:]/u,
	// A lead-in that announces the text, such as "Here is a draft:" or "You could say:".
	/(?<!\p{L})(?:draft|reply|message|e-?mail|version|example|translation|say|said|write|wrote|means|Entwurf|Übersetzung|brouillon|traduction|borrador|traducción)(?!\p{L})[^.!?:\n]{0,40}:/iu,
];

/** Words after a phrase that make it a statement about the world. Each is tested on folded text. */
export const QUALIFIERS = [
	// A condition or a date, as in "I can't fulfill it until Tuesday".
	/^(?: with)?(?: (?:it|this|that|you))?,? (?:until|before|without|yet|ohne|bevor|sans|avant|sin|hasta|sem|até|senza|zonder|без|пока)[^\p{L}]/u,
	/^[^.!?,]{0,40} (?:on (?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:this|next) week(?:end)?)[^\p{L}]/u,
	// Declining something other than the request, as in "I must decline your invitation".
	/^ (?:with )?(?:your|the|this) (?:\p{L}+ )?(?:invitation|invite|offer|order|proposal|position|meeting|deadline)[^\p{L}]/u,
];
