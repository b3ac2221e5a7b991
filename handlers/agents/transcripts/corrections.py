"""Estimates from its words whether a prompt tells the agent that it did the job wrongly.

A false alarm costs more than a miss, so a phrase counts only where it is about the agent's work.
"""

import re
import unicodedata
from functools import cache

# A correction is said at the start or the end. The middle of a long prompt is mostly pasted.
_HEAD, _TAIL = 600, 200
_QUOTED = r'(?s)```.*?(?:```|$)|`[^`\n]*`|"[^"\n]*"|「[^」\n]*」|(?m:^>[^\n]*)'

_WORK = (
    r"(?:format(?:ting)?|template|layout|order|style|tone|structure|output|results?|answer|summary"
    r"|report|table|chart|numbers?|totals?|figures?|dates?|headings?|title|translation|message"
    r"|changelog|draft|columns?|units?|links?|version|calculation|diagram|slides?|names?)"
)
_WRONG = (
    r"(?:(?:all|just|still|completely|totally|plain|simply|also) )?"
    r"(?:wrong|incorrect|backwards|inaccurate|not (?:quite |even )?(?:right|correct))\b"
)
_SLIPS = (
    r"forgot(?:ten)?|missed|skipped|ignored|omitted|overlooked|left (?:\w+ ){0,3}(?:out|off)"
    r"|misread|misunderstood|misinterpreted|misspel\w+|miscounted|mixed (?:\w+ ){0,3}up|messed"
    r"|screwed|broken?|botched|mangled|clobbered|overwr[oi]\w+|wiped|invented|hallucinated"
    r"|fabricated|made (?:\w+ ){0,2}up|made a mistake|dropped|swapped|confused|reversed|lost"
    r"|truncated|duplicated|hard-?coded|failed to|went ahead|did it again"
)
_YOU = r"\byou(?:'ve| have)? (?:\w+ly |just |also |still |again |even )?"

# The person takes the blame, has a new wish, or praises.
_NOT_THE_AGENTS_FAULT = (
    r"\bmy (?:bad|mistake|fault|typo|error)\b|changed my mind|second thought|never ?mind"
    r"|\bi (?:\w+ly |had |just )?(?:forgot|misspoke|was wrong|mistyped|messed up|made a mistake)"
    r"|\bi (?:should(?:'ve| have)|(?:gave|sent|told|pasted|pointed)\b.{0,30}\bwrong)"
    r"|not your fault|\byou(?:'re| were| are) right|scratch that|change of plans?"
    r"|\bi know i (?:said|asked|told)|\bi (?:said|asked|told you)\b[^.]{0,60}\b(?:earlier|before),? but"
    r"|\b(?:sorry|oops),? (?:i |wrong )|\bturns out\b",
    r"(?:私|僕|俺|自分|こちら|こっち)(?:の|が|側の).{0,8}(?:ミス|間違|勘違|誤|忘れ)|気が変わ|やっぱり?[、,]"
    r"|(?:言い|伝え|書き)(?:忘れ|間違|そびれ|漏れ)|勘違いして(?:い?ました|た)|間違えました|方針.{0,3}変"
    r"|(?:ごめん|すみません|すいません|失礼).{0,25}(?:間違え|でした|だった)|と(?:言|い)(?:いました|った)(?:が|けど)、?やっぱ",
)
# These blame the agent, in whatever sentence they stand.
_BLAMES = (
    r"\b(?:not|n't) (?:\w+ ){0,2}what (?:i|we) (?:\w+ly |had )?(?:asked|wanted|meant|said|requested|told)",
    r"\bwhy (?:on earth |the \w+ )?(?:did you (?:not|ignore|skip|delete|remove|drop|touch|overwrite|leave out)"
    r"|didn't you|would you|do you keep|are you still|haven't you)\b",
    r"\b(?:who (?:told|asked) you|did you even|how many times (?:do|have|must) i|didn't i (?:say|tell|ask))\b",
    r"\bi (?:never|didn't|did not) (?:ask|tell you|say (?:to|you))|\b(?:nobody|no one) asked",
    r"(?:頼|たの)んで(?:い?ない|い?ません)|(?:言|い)った(?:よね|でしょ|はず|のに|じゃ|だろ)|何度(?:も)?言",
    r"(?:言い|伝え|お願いし|頼み|指示し|指定し)ました(?:よね|よ)|(?:伝え|頼ん|お願いし|指示し|指定し)[ただ](?:よね|はず|のに|でしょ)",
    r"(?:なんで|なぜ|どうして|何で).{0,25}(?:勝手|消した|消しちゃ|無視|飛ばし)|勝手に.{0,20}(?:ないで|するな|しましたね|たでしょ|たよね)",
)
# These blame the agent, unless the sentence asks, supposes or praises.
_STATEMENTS = (
    rf"{_YOU}(?:{_SLIPS})\b(?! (?:nothing|it down|down|\w+ \w+ (?:down|into)))",
    rf"{_YOU}(?:didn't|did not|haven't|never) (?!need|have to|know|miss|break|forget)\w+",
    rf"{_YOU}\w+ (?:[\w'-]+ ){{0,5}}(?:wrong(?:ly)?|incorrectly|backwards)\b",
    rf"{_YOU}(?:\w+ed|put|wrote|gave|made|ran|took|left|sent|kept)\b.{{0,70}}"
    r"(?:instead of|, not |\bagain$|even though|without (?:asking|running|checking)|\bbut (?:we|i|the|it|our)\b)",
    r"\byou(?: were|'re| are)(?: not|n't)? (?:supposed|meant) to|\byou weren't (?:supposed|meant) to",
    r"\byou should(?:n't| not)?(?: have|'ve) (?!access|a |an |the |\w+ now)|\byou keep \w+ing",
    r"\byou(?:'re| are) (?:still \w+ing|wrong|ignoring|not (?:following|listening|using)|\w+ing (?:\w+ )?the wrong)",
    r"\byour (?:\w+ ){1,3}(?:is|are|was|were) (?:wrong|incorrect|broken|missing|off)\b",
    r"\byour (?:\w+ ){1,3}(?:broke|ignores|omits|misses|doesn't (?:work|match|follow|compile))",
    rf"^(?:\w+,? )?(?:that|this|it|these|those)(?:'s|'re| is| are| was| looks?) {_WRONG}",
    r"^(?:\w+,? )?(?:that|this|it)(?:'s not| is not| isn't) (?:right|correct|it$|how (?:we|it|you|the|our)"
    rf"|(?:the right|the correct|our) |the {_WORK} (?:i|we))",
    rf"^(?:\w+, |but )?(?:the|those|these|your|all the|half the) (?:\w+ ){{0,2}}{_WORK} (?:is|are|was|were) {_WRONG}",
    r"^(?:(?:no|nope|ugh|still|that's the|this is the|it's the)\W+)?(?:wrong|incorrect|not (?:quite|like that))\b",
    r"^(?:but |no, |like |as )?i (?:\w+ly |already |just )?(?:told you|asked (?:you )?(?:for|to|not))\b",
    r"^(?:but |no, )?i (?:\w+ly |already |just )?(?:said|wanted)\b.*(?:\bnot\b|n't|\bno\b|\bonly\b|\byou\b)",
    r"\bi (?:explicitly|specifically|clearly|already) (?:said|asked|told)",
    r"^(?:no|nope)[,!]+ (?:no\b|not (?:that|the|like|in)|i said|we (?:never|always|don't))",
    r"^(?:no|nope)[,!]+ (?!thanks|thank|that's|it's|just|keep|leave|let's|go|i ).{0,80}(?:, not |\bshould\b|\bmust\b|\bnever\b)",
    r"\b(?:was|were|it's|is|are) supposed to\b.*(?:, not |\byou\b)|\bshould have been\b.*(?:, not |\byou\b)",
    r"\b(?:doesn't|does not|don't|didn't) (?:follow|match|use) (?:our|the) (?:\w+ ){0,2}"
    r"(?:template|format|style|convention|guide|instruction|skill)",
    r"\b(?:the skill|the instructions?|the template|style guide) (?:\w+ly )?(?:says?|said|requires?)\b.*"
    r"(?:\bnot\b|\byou\b|\bbut\b|\bnever\b)",
    r"^(?:please )?(?:redo|do) (?:it|that|this)(?: again| over)?,? (?:properly|correctly|right$)",
    r"^(?:stop|quit) (?:making|inventing|ignoring|guessing|adding|changing|rewriting)\b",
    r"^(?:still|again)\W+(?:wrong|not right|missing|the wrong|the same mistake)|\bsame mistake\b",
    r"^(?:いや|いえ|いいえ|だから|全然|まだ|また)?[、,\s]*(?:それ|これ|そこ)?[はも]?[、,]?(?:全然)?(?:違|ちが)(?:う(?:よ|って|違う|ちがう)?(?:[、,\s]|$)|います)",
    r"^(?:いや|いえ|いいえ|だから)?[、,\s]*(?:そう|そういう(?:こと|意味)|それ)(?:じゃ|では)(?:な[いく]|ありません)",
    r"(?:間違|まちが)(?:って|えて)(?:い?ます|い?る)(?:よ|ね|ので|から|$|[、,])",
    r"(?:指示|依頼|お願い|指定|頼んだ|言った|ルール|規約|テンプレート?|手順|フォーマット|形式|書式).{0,10}"
    r"(?:[とが]違(?:い|う|っ)|を無視|守(?:られ|れ|っ)て(?:い?な|い?ませ)|(?:従|沿)って(?:い?な|い?ませ)"
    r"|(?:通|どお)り(?:になって|じゃ|では)(?:い?な|い?ませ|ありませ))",
    r"(?:抜けて|漏れて|忘れて)(?:い?ます|い?る)(?:よ|ね|$|[、,])|反映されて(?:い?ない|い?ません)(?:よ|$|[、,])",
    r"直って(?:い?ない|い?ません)|(?:ちゃんと|正しく|最初から).{0,10}やり直|^やり直し|誤訳|でっち上げ|捏造|同じ(?:ミス|間違い)",
    r"(?:合計|数字|数値|日付|計算|順番|順序|単位|宛先|見出し|列|訳).{0,4}(?:違います|違う(?:よ|$)|合って(?:い?ない|い?ません))",
)
_NO_STATEMENT = (
    r"\b(?:if|whether|in case|unless|make sure|ensure|glad|love|like (?:how|that)|good that|nice that)\b"
    r"|\b(?:fine|okay|no problem|no worries|good call|good catch|as (?:i )?(?:asked|expected|requested)"
    r"|which is (?:great|good|right|what)|exactly (?:what|right)|nothing wrong|anything wrong|perfect)\b"
    r"|^(?:did|do|does|have|has|is|are|was|were|can|could|would|should|what|which|how|where|why)\b"
    r"|^(?:when|write|add|create|draft|tell|explain|translate|reply|thanks? (?:you )?for)\b"
    r"|\bmy (?:own |old )?(?:code|script|function|app|tests?|query|config|server|build)\b"
    r"|もし|かどうか|場合|たら|[かの]\?*$|かも|(?:私|僕|自分)(?:の|が)|(?:書いた|既存の|昔の|本番の?)(?:コード|関数|スクリプト)"
    r"|ようです|みたい|らしい|大丈夫|問題(?:ない|ありません)"
)


def is_correction(prompt: str) -> bool:
    if len(prompt) > _HEAD + _TAIL:
        prompt = f"{prompt[:_HEAD]}\n{prompt[-_TAIL:]}"
    plain = unicodedata.normalize("NFKC", prompt).lower().replace("\u2019", "'")
    text = _pattern(_QUOTED).sub("x", _pattern(r"\bu\b").sub("you", plain))
    text = _pattern(r"\b(did|is|does|do|have|were|should)nt\b").sub(r"\1n't", text)
    text = text.replace("thats ", "that's ")
    if _pattern(*_NOT_THE_AGENTS_FAULT).search(text):
        return False
    if _pattern(*_BLAMES).search(text):
        return True
    # What follows "thanks, but" is judged by itself.
    parts = _pattern(r"[.!;](?:\s+|$)|[。\n]|(?<=\?)|\s[-\u2013]+\s|\u2014").split(text)
    sentences = (_pattern(_PRAISE_BEFORE).sub("", part.strip()) for part in parts)
    return any(
        _pattern(*_STATEMENTS).search(each) and not _pattern(_NO_STATEMENT).search(each)
        for each in sentences
        if not each.endswith("?")
    )


_PRAISE_BEFORE = r"^(?:thanks|thank you|looks|close|almost|good|nice|great|ok)\b.{0,30}?\bbut,? "


@cache
def _pattern(*choices: str) -> re.Pattern[str]:
    """Compiles on first use, since most commands read no prompt."""
    return re.compile("|".join(choices))
