"""Estimates from its words whether a prompt tells the agent that it did the job wrongly.

Each kind of cue has a weight, and counts once. A false alarm costs more than a miss, so a word
such as "wrong" is not enough until another cue ties it to the agent's work.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

_ENOUGH = 3
# A correction is said at the start or the end. The middle of a long prompt is mostly pasted.
_HEAD, _TAIL = 600, 200
_QUOTED = r'(?s)```.*?(?:```|$)|`[^`\n]*`|"[^"\n]*"|「[^」\n]*」|(?m:^>[^\n]*)'
_SENTENCE_END = r"[.!;](?:\s+|$)|[。\n]|(?<=\?)\s*|\s[-\u2013]+\s|\u2014"
_PRAISE_BEFORE_BUT = (
    r"^(?:thanks|thank you|looks|close|almost|mostly|good|nice|great|ok)\b.{0,40}?\b(?:but|except),? "
    r"|^(?:ありがとう|いい|良い|惜しい).{0,20}?(?:でも|ただ|けど|ですが)、?"
)
# Such a sentence asks, supposes or orders something, and states nothing.
_NO_STATEMENT = (
    r"\?$|\b(?:if|whether|in case|unless|make sure|ensure|whenever)\b"
    r"|^(?:did|does|have|has|is|are|can|could|would|should|what|which|how|when|since|once|after|because|now that)\b"
    r"|^(?:now |also |please |next,? )*(?:write|add|create|draft|tell|explain|translate|reply|find|check|list|show)\b"
    r"|もし|かどうか|場合|たら|ないか|[すん]か$|かも|ないように|ときは|時は"
)

_WORK = (
    r"(?:format(?:ting)?|template|layout|order|style|tone|structure|output|result|answer|summary|report"
    r"|table|chart|graph|axis|axes|number|total|figure|date|heading|header|title|translation|message|changelog|entry|migration"
    r"|draft|column|row|unit|link|version|calculation|diagram|slide|deck|name|notes?|review|citation|quote"
    r"|section|amount|percentage|label|commit|pr|diff|description|docstring|pdf|spreadsheet|font|colou?r|logo|fix)s?"
)
_YOU = r"\byou(?:'ve| have)? (?:\w+ly |just |also |still |again |even |only |already )?"
_SLIPS = (
    r"forgot(?:ten)?|missed|skipped|ignored|omitted|overlooked|left (?:\w+ ){0,4}(?:out|off)|mis[a-z]{3,}(?:ed|od|ad|lt)"
    r"|mixed (?:\w+ ){0,3}up|messed|screwed|broken?|botched|mangled|clobbered|overwr[oi]\w+|wiped|invented"
    r"|hallucinated|fabricated|made (?:\w+ ){0,2}up|made a mistake|confused|lost|failed to|did it again"
)
_WRONG = r"(?:\w+ly |all |just |still |plain |also )?(?:wrong|incorrect|backwards|not (?:quite |even )?(?:right|correct))\b(?! to )"


class _Cue(NamedTuple):
    weight: int
    patterns: tuple[str, ...]
    in_questions_too: bool = False


_PLAIN_BLAME = (
    rf"{_YOU}(?:{_SLIPS})\b(?! (?:nothing|it down|down|\w+ \w+ (?:down|into)))",
    rf"{_YOU}(?:didn't|did not|haven't|never) (?!need|have to|know|miss|break|forget|seen?\b|get to|got|hear|met)\w+",
    r"\byou(?: were|'re| are)(?: not|n't)? (?:supposed|meant|told) to|\byou should(?:n't| not)?(?: have|'ve) (?:\w+(?:ed|en|ne|pt|ft)|run|put|read|made)\b",
    r"\byou keep \w+ing|\byou(?:'re| are) (?:still \w+ing|wrong|ignoring|not (?:following|listening|using))",
    r"(?:\bnot|n't) (?:\w+ ){0,3}(?:(?:what|that) (?:i|we) (?:\w+ly |had )?(?:asked|wanted|said|requested|told|agreed)|how we\b)",
    rf"^(?:\w+,? )?(?:that|this|it|these|those)(?:'s|'re| is| are| was| looks?) {_WRONG}",
    rf"^(?:\w+,? )?(?:that|this|it|those|these)(?:'s not| is not| isn't| are not| aren't) (?:right|correct|it$|following|(?:the right|the correct|our) |the {_WORK} (?:i|we))",
    r"^(?:(?:no|nope|ugh|still|again)\W+)?(?:(?:that's|this is|it's) the wrong(?! time| moment)|wrong(?: \w+){0,2}(?:$|[,:])|incorrect(?:$|[,:])|not (?:quite|like that|that (?:one|file))(?:$|[,:]))",
    r"\bi (?:(?:explicitly|specifically|clearly|already) (?:said|asked|told)|told you\b|said (?:not )?to (?!the|my|our|him|her|them)|never (?:asked|told you|said))",
    r"\bi (?:didn't|did not) (?:ask|tell) (?:you|for)\b|opposite of what i|\b(?:nobody|no one) asked|\bthe same mistake\b",
    r"^(?:stop|quit|(?:please )?don't) (?:mak\w+ (?:\w+ )?up|inventing|ignoring|guessing)\b",
    r"^(?:いや|いえ|いいえ|だから|まだ|また)?[、,\s]*(?:それ|これ|そこ)?[はも]?[、,]?(?:全然)?(?:違|ちが)(?:う(?:よ|って|違う|ちがう)?(?:[、,\s]|$)|います)",
    r"^(?:(?:いや)+|いえ|いいえ|だから)?[、,\s]*(?:そう|そういう(?:こと|意味)|そ[れの].{0,6}|そっち.{0,6})(?:じゃ|では)(?:な[いく]|ありません)",
    r"(?:指示|依頼|お願い|指定|頼んだ|言った|ルール|規約|テンプレート?|手順|フォーマット|形式|書式).{0,10}"
    r"(?:違(?:いま|う|っ)|を無視|守(?:られ|れ|っ)て(?:い?な|い?ませ)|(?:従|沿)って(?:い?な|い?ませ)|[通ど]お?り(?:になって|じゃ|では)(?:い?な|い?ませ|ありませ))",
    r"(?:直って|反映されて)(?:い?ない|い?ません)(?:よ|$|[、,])|誤訳|でっち上げ|捏造|また同じ(?:ミス|間違い)|(?:抜け|漏れ|忘れ|間違っ)て(?:い?ます|る)[よね]$|(?:最初から|ちゃんと).{0,6}やり直|(?:頼んだ|お願いした)のは",
)
_REPROACH = (
    r"\bwhy (?:on earth |the \w+ )?(?:did you (?:ignore|skip|delete|touch|overwrite|leave out)|do you keep|are you still)\b",
    r"\b(?:who (?:told|asked) you|did you even|how many times (?:do|have|must) i|didn't i (?:say|tell|ask))\b",
    r"頼んで(?:い?ない|い?ません)|[言い]った(?:よね|でしょ|はず|のに|じゃ|だろ)|何度も?言|(?:言い|伝え|お願いし|頼み|指示し|指定し)ましたよ",
    r"(?:伝え|頼ん|お願いし|指示し|指定し)[ただ](?:よね|はず|のに|でしょ)",
    r"(?:なんで|なぜ|どうして|何で).{0,25}(?:勝手|消した|消しちゃ|無視|飛ばし)|勝手に.{0,20}(?:ないで|するな|ましたね|たでしょ|たよね)",
)
_THE_AGENTS_WORK = (
    rf"{_YOU}(?!need|mentioned|suggested|recommended|explained|described|proposed|asked|finished|offered|noted)"
    r"(?:\w+ed|put|wrote|written|gave|made|got|ran|took|left|sent|kept|did|built|set|cut|chose|drew)\b",
    rf"\byou(?:'re| are) (?!doing|going)\w+ing\b|\byour (?:\w+ )?(?:{_WORK}|code|script|change|test|query|patch|edit|regex)s?\b",
    r"\byou (?:said|claimed|told me)\b.*(?:\bbut\b|n't)|n't.*\byou (?:said|claimed)\b",
    r"(?:作って|書いて|出して|直して)(?:くれた|もらった)|ましたね|あなた",
)
_WHAT_WAS_ASKED = (
    r"\bi (?:only |just )?(?:asked (?:you|for|to)|said|wanted)\b(?! to (?:the|ask|say|know|check|see)| earlier| before)",
    r"\byou were (?:told|asked)|\bread (?:the|my) \w+(?: \w+)? again|\b(?:skill|instructions?|template|guide|rules?) (?:\w+ly )?(?:says?|said|requires?)\b",
    r"(?:ほし|欲し)かった|(?:指定|指示|お願い|依頼)し(?:ました|た[のんは])|(?:ルール|規約|決まり)(?:です|の|では|だ)|守って",
)
_A_RESULT = (
    rf"^(?:\w+, |but |and )?(?:the |this |that |these |those |(?:half|none|all|some|most|two|three) (?:of )?\w+ )?(?:[\w-]+ ){{0,2}}{_WORK}"
    r"(?: (?:in|on|of|for) (?:[\w-]+ ){0,2}[\w-]+)? (?:is|are|was|were|has|have|came|got|\w+n't|still|should|says|misses|includes?|contains?|work)\b",
    r"^(?:\w+, |but )?(?:that|this|it|those|these)(?:'s|'re| is| are| was| \w+ed| made| reads| still| \w+n't| should)\b",
    r"(?:出力|結果|合計|数字|数値|番号|日付|計算|順番|順序|単位|宛[先名]|見出し|タイトル|[列行表訳軸]|グラフ|シート|要約|議事録|メッセージ|名前|金額|リンク|項目"
    r"|変更|レポート|資料|文体|形式)[がはにも、]|(?:さっき|今|先ほど)の|(?:生成|作成)(?:した|された)",
)
_A_FAULT = (
    r"\b(?:wrong(?! to | time| moment)|wrongly|incorrect(?:ly)?|inaccurate|backwards|garbled|swapped|reversed?|mangled|misaligned|cut off|truncated"
    r"|made[- ]up|nonsense|useless|unusable|terribl[ey]|a mess|(?:is|are|'s) (?:still |all )?(?:missing|off|broken)|misses|omits|ignores|broke)\b",
    r"(?:n't|\bnot) (?:even |actually )?(?:exist|add up|match|follow|compile|belong)|\bshould(?:n't| not| never) (?:be|have been) (?:there|in)\b",
    r"(?:間違|まちが)(?:って|えて|いです|いだ)|違(?:います|うよ|う$|ってる)|(?:抜け|漏れ|忘れ|ずれ|ズレ|欠け|崩れ|消え|化けし?)て(?:い?ます|い?る|しまっ)|逆(?:です|だ|にな)",
    r"合って(?:い?ない|い?ません)|存在しない|余計な|おかしい|(?:書かれ|入っ|含まれ|なっ)て(?:い?ない|い?ません)",
)
_A_DOUBT = (
    r"\b(?:(?<!\bi )(?<!we )(?<!but )(?<!^)(?:\w+n't|never|only|still)|(?<!, )(?<!i'm )not|(?<!^)no|none|twice|double|without|again"
    r"|too \w+|way (?:too|over)|crash\w*|fails?|even though|but (?:this|that|it|the|they)|nothing to do with)\b",
    r"すぎ|過ぎ|ません|のまま|ずに|になって(?:い?ます|る)|てますよ|てるよ|不自然",
)
_A_REJECTION = (
    r"^(?:no|no no(?: no)?|nope|ugh|wtf|argh|stop|wait|whoa|come on|seriously)(?:$|[,:?])",
    r"^(?:いや|いやいや|ちょっと待って|(?:全然)?(?:だめ|ダメ)(?:です)?)(?:$|[、,\s])|ダメでしょ|^(?:なんで|どうして)",
)
_WHAT_WAS_DUE = (
    r"\bwe (?:use|never|always|don't)\b|\bshould(?:n't| not)?(?: have|'ve) \w+|\b(?:supposed to|belongs|should (?:be|go))\b",
    r"はず|べき|ちゃんと",
)
_A_CONTRAST = (r", not \w|\binstead of\b|\band got\b", r"ではなく|じゃなく|であって")
_A_REPAIR = (
    r"\b(?:redo|undo|revert|start over|restore|put (?:\w+ ){1,3}back|(?:fix|correct) (?:it|that|this|them)|try again|this time|properly)\b",
    r"やり直|し直|直して|修正して|戻して",
)
# The person takes the blame, or has a new wish.
_OWN_DOING = (
    r"\bmy (?:bad|mistake|fault|typo|error)\b|changed my mind|second thought|on reflection|never ?mind|not your fault|\bturns out\b",
    r"\bi (?:\w+ly |had |just )?(?:forgot|misspoke|was wrong|mistyped|messed up|made a mistake|reali[sz]e)|\byou(?:'re| were| are) right",
    r"\bi (?:should(?:'ve| have)|(?:gave|sent|told|pasted|pointed)\b.{0,30}\bwrong)|scratch that|change of plans?|\b(?:sorry|oops),? (?:i|wrong|that)\b",
    r"\bi know i (?:said|asked|told)|\bi (?:said|asked|told you)\b.{0,60}\b(?:earlier|before),? but|\b(?:decided|i'd rather|let's|just curious|out of curiosity)\b",
    r"\b(?:requirements?|spec|plan|deadline)s? (?:\w+ )?changed|\bcouldn't have known",
    r"(?:私|僕|俺|自分|こちら|こっち)(?:の|が|側の).{0,8}(?:ミス|間違|勘違|誤|忘れ)|気が変わ|やっぱり|やはり|(?:言い|伝え)(?:忘れ|間違|そびれ|漏れ)",
    r"勘違いして(?:い?ました|た)|間違えました|(?:方針|仕様|要件).{0,3}変|(?:ごめん|すみません|すいません|失礼).{0,25}(?:間違え|でした|だった)",
)
_PRAISE = (
    r"\b(?:nice(?:ly)?|great|perfect|love|glad|good (?:call|catch|job|work|that)|well done|no (?:problem|worries)|(?:'s|is|are) (?:fine|okay|ok|good)"
    r"|looks? (?:good|right|fine)|thanks? (?:you )?for|as (?:i )?(?:asked|expected|requested)|exactly (?:what|right)|(?:nothing|anything) wrong|hoped|helpful|useful|did well|what was needed|makes sense|(?<!not )(?<!n't )(?:in|is) the right|works (?:now|well))\b|, good\b",
    r"助かり|完璧|大丈夫|問題(?:ない|ありません|なし)|いいですね|くれてありがと",
)
# The fault is in the person's own code or data, or someone else reports it.
_ELSEWHERE = (
    r"\bmy (?:own |old )?(?:code|script|function|app|tests?|query|config|server|build|branch|data)\b|\bi (?:wrote|uploaded|pasted|upgraded)\b|\b(?:they|he|she) (?:sent|wrote|gave|made)\b|^next\b|\bnext (?:ticket|task|thing|up)|\bmy (?:colleague|team)|\b(?:unrelated|separate(?:ly)?|another (?:bug|issue|thing))\b",
    r"^our \w+|\b(?:in|on) (?:our|prod\w*|the (?:source|original|legacy|old|existing))\b|\bthe (?:old|legacy|existing|source|original) \w+ (?:is|are|has)\b",
    r"\b(?:customers?|users?|client|qa|someone|colleague) (?:\w+ )?(?:says?|said|report\w*|complain\w*)|\b(?:(?:de)?bug|investigate|before you|pre-?existing|flaky|since (?:the|last|\w+day))\b",
    r"(?:私|僕|自分)(?:の|[がで][書作])|次は|既存の|昔の|元(?:データ|の)|本番で|バグ|別件|お客様|ユーザーから|と連絡|報告|調べて|調査|らしい|そうです",
)
_CUES = (
    _Cue(3, _PLAIN_BLAME),
    _Cue(3, _REPROACH, in_questions_too=True),
    _Cue(2, _THE_AGENTS_WORK),
    _Cue(2, _WHAT_WAS_ASKED),
    _Cue(1, _A_RESULT),
    _Cue(2, _A_FAULT),
    _Cue(1, _A_REJECTION, in_questions_too=True),
    _Cue(1, _WHAT_WAS_DUE),
    _Cue(1, _A_CONTRAST),
    _Cue(1, _A_REPAIR),
    _Cue(-9, _OWN_DOING, in_questions_too=True),
    _Cue(-3, _PRAISE, in_questions_too=True),
    _Cue(-3, _ELSEWHERE, in_questions_too=True),
)
# Without one of these, nothing says that the prompt is about what the agent has just done.
_TIES = {_PLAIN_BLAME, _REPROACH, _THE_AGENTS_WORK, _WHAT_WAS_ASKED, _A_RESULT, _A_REJECTION}


def is_correction(prompt: str) -> bool:
    sentences = _sentences(prompt)
    statements = [each for each in sentences if not _pattern(_NO_STATEMENT).search(each)]
    found = {
        cue.patterns: cue.weight
        for cue in _CUES
        if _holds(cue.patterns, sentences if cue.in_questions_too else statements)
    }
    tied = [each for each in statements if any(_holds(tie, [each]) for tie in _TIES)]
    # A doubt is so common that it counts only beside a tie. A fault may be the same words.
    has_doubt = _A_FAULT not in found and _holds(_A_DOUBT, tied)
    return not _TIES.isdisjoint(found) and sum(found.values()) + has_doubt >= _ENOUGH


def _holds(patterns: tuple[str, ...], sentences: list[str]) -> bool:
    return any(map(_pattern(*patterns).search, sentences))


def _sentences(prompt: str) -> list[str]:
    """Returns the person's own sentences in lower case, without what they quote."""
    if len(prompt) > _HEAD + _TAIL:
        prompt = f"{prompt[:_HEAD]}\n{prompt[-_TAIL:]}"
    text = unicodedata.normalize("NFKC", prompt).lower().replace("\u2019", "'").strip()
    text = _pattern(r"\bu\b").sub("you", _pattern(_QUOTED).sub("x", text))
    text = _pattern(r"\b(did|is|does|do|have|were|should)nt\b").sub(r"\1n't", text)
    text = _pattern(_PRAISE_BEFORE_BUT).sub("", text.replace("thats ", "that's "))
    return [each.strip() for each in _pattern(_SENTENCE_END).split(text)]


@cache
def _pattern(*choices: str) -> re.Pattern[str]:
    """Compiles on first use, since most commands read no prompt."""
    return re.compile("|".join(choices))
