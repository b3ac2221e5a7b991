"""Words that say little about a request's subject, whatever the library.

A handful of descriptions cannot show which words are common, so these lists stand in for a corpus.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar and politeness, which count for nothing.
ENGLISH_FUNCTION = _words("""
    a about above across actually after again against all almost along already also although always
    am among an and another any anyone anything are around as at away basically be because been
    before behind being below between both but by can cannot could did do does doing done down
    during e each eg either else especially etc even ever every everything few for from g had has
    have having he hello her here hers hey hi him his how however i ie if in including inside
    instead into is it its itself just kind let like ll lot many may maybe me might mine more most
    much must my myself need needed needs neither never no nor not nothing now of off often ok okay
    on once one ones only onto or other others otherwise our ours out over own per please pls plus
    quite rather re really s same shall she should since so some someone something still such sure
    t than thank thanks that the their theirs them then there these they thing things this those
    though through to too toward towards under unless until up upon us use used uses using ve very
    via vs want wanted wants was we well were what whatever when whenever where whether which while
    who whom whose why will with within without would yes yet you your yours
""")

# Everyday words, and those that any request to a coding agent may hold.
ENGLISH_COMMON = _words("""
    able add agent allow answer app application apply approach area ask available back bad base
    based basic begin best better big bit break bring build call case change check choose clear
    code come common company complete consider contain content context continue correct cover
    create current custom data day default define describe detail different directly directory easy
    enable end enough ensure entire example exist expect explain explicit fast feature feel file
    find fine finish first five fix folder follow four full general generate get give go going good
    got great guide half hand handle happen hard help high hold hour idea implement important
    improve include information input invoke involve issue item keep key know large last later
    latest learn least leave less level line list little local long look low made main make manage
    mean mention minute miss month move multiple name new next number offer old open option output
    part people person phrase pick place point possible problem process produce project proper
    provide put question quick read ready real reason recent relate relevant repo repository
    request require result return right run said say second see seem send set several short show
    side simple single skill small specific standard start state step stop stuff support system
    take talk task team tell think three time today tomorrow tool top trigger try turn two type
    understand update user various walk way week whole work workflow write wrong year yesterday
""")

# These end a phrase: no n-gram reaches across them.
CHINESE_FUNCTION = _words("""
    的 了 吗 呢 吧 啊 呀 嘛 我 你 您 他 她 它 们 这 那 是 把 被 和 与 或 及 也 都 就 还 很 请 帮
    给 个 些 在 又 让 嗎 們 這 與 還 請 幫 給 個 讓
    一个 一下 一些 一份 一篇 一套 一张 这个 那个 这些 那些 这份 这篇 这样 这里 我们 帮我 帮忙 帮助
    什么 怎么 怎样 怎么样 如何 为什么 哪些 哪个 哪里 多少 是否 可以 能否 能不能 有没有 是不是 需要
    想要 应该 已经 现在 然后 但是 因为 所以 如果 或者 以及 并且 而且 还是 没有 关于 对于 通过 进行
    使用 用于 适用于 时候 包括 例如 比如 麻烦 谢谢 什麼 怎麼 一個 應該 已經 現在 沒有 關於 進行 用於
""")
# Words that hold one of those characters, and stay whole.
CHINESE_COMPOUNDS = _words("""
    请求 申请 邀请 请假 請求 申請 在线 存在 在線 参与 參與 个人 个性 個人 了解 涉及 及时 还原
    還原 被动 供给 转让 都市 首都 饱和 自我
""")
JAPANESE_FUNCTION = _words("場合 使用 下 私 僕 何 時 等 際 事 方 的 様")

CJK_COMMON = _words("""
    用户 技能 触发 支持 提供 生成 创建 内容 问题 工具 文件 项目 处理 相关 功能 场景 要求 方法 信息
    任务 工作 自动 完成 实现 系统 结果 情况 直接 今天 明天 东西 知道 看看 公司 代码 数据 开始 输出
    作成 実行 対応 確認 依頼 必要 内容 方法 問題 処理 利用 追加 変更 情報 結果 作業 機能 自動 発動
    起動 対象 以下 今日 明日 自分 全部 説明 提供 関連 指示 要求 新規 既存 実装 現在 最新 簡単
    スキル ユーザー ファイル ツール コード データ プロジェクト タスク リクエスト トリガー サポート
""")

# Characters that turn up in words on any subject.
COMMON_CHARACTERS = frozenset(
    "一二三两不有人大小中上下来去到要想能会用做作说看出入行成为对可以于之其所而等时日年月今前后"
    "後里内外多少好新得地着过最更再没无無本自分化性者子个点面方合同当从向将只但并使見言思教手間"
)
