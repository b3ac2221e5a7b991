"""Lists the words that say little about a subject, and the English for everyday CJK words.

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

# Descriptions are often in English when requests are not, and would otherwise share no term.
_GLOSSARY = """
    accessibility 无障碍 アクセシビリティ; account 账号 账户 アカウント; agent 智能体 エージェント;
    alert 告警 アラート; analyze 分析 解析; animation 动画 アニメーション; api 接口;
    architecture 架构 アーキテクチャ; article 文章 記事; audio 音频 音声; audit 审计 監査;
    authentication 认证 鉴权 認証; automate 自动化 自動化; backend 后端 バックエンド;
    backup 备份 バックアップ; blog 博客 ブログ; book 书籍 書籍; branch 分支 ブランチ;
    brand 品牌 ブランド; browser 浏览器 ブラウザ; budget 预算 予算; bug 缺陷 バグ 不具合;
    build 构建 ビルド; cache 缓存 キャッシュ; calendar 日历 カレンダー; chart 图表 グラフ チャート;
    chat 聊天 チャット; check 检查 チェック; chinese 中文 中国語; clean 清理 掃除;
    cloud 云端 クラウド; cluster 集群 クラスタ; code 代码 コード; color 颜色 配色 カラー;
    command 命令 コマンド; comment 注释 评论 コメント; commit 提交 コミット;
    compare 比较 对比 比較; competitor 竞品 競合; compile 编译 コンパイル;
    component 组件 コンポーネント; compress 压缩 圧縮; configure 配置 设置 設定;
    conflict 冲突 コンフリクト; connect 连接 接続; container 容器 コンテナ; contract 合同 契約;
    convert 转换 转成 変換; cost 成本 费用 コスト 費用; course 课程 講座; crash 崩溃 クラッシュ;
    customer 客户 顧客; dashboard 仪表盘 看板 ダッシュボード; data 数据 データ;
    database 数据库 データベース; debug 调试 排查 デバッグ; delete 删除 削除;
    dependency 依赖 依存; deploy 部署 デプロイ; design 设计 設計 デザイン; develop 开发 開発;
    diagnose 诊断 診断; diagram 图解 示意图 図解 ダイアグラム; disk 磁盘 ディスク;
    document 文档 文書 ドキュメント; download 下载 ダウンロード; draft 草稿 下書 ドラフト;
    edit 编辑 編集; email 邮件 メール; encrypt 加密 暗号化; english 英文 英语 英語;
    environment 环境 環境; error 错误 报错 エラー; estimate 估算 見積; evaluate 评估 评测 評価;
    experiment 实验 実験; export 导出 エクスポート; extract 提取 抽出; fail 失败 失敗;
    finance 财务 金融 財務; fix 修复 修正; flowchart 流程图 フローチャート; font 字体 フォント;
    form 表单 フォーム; format 格式 フォーマット 整形; framework 框架 フレームワーク;
    frontend 前端 フロントエンド; function 函数 関数; game 游戏 ゲーム; history 历史 履歴;
    hook 钩子 フック; icon 图标 アイコン; image 图片 图像 画像; import 导入 インポート;
    incident 故障 障害 インシデント; index 索引 インデックス; install 安装 インストール;
    interview 面试 访谈 面接 インタビュー; invoice 发票 請求書; japanese 日语 日文 日本語;
    knowledge 知识 知識 ナレッジ; layout 布局 排版 レイアウト; legal 法律 法務;
    library ライブラリ; license 许可证 ライセンス; link 链接 リンク; log 日志 ログ;
    login 登录 ログイン; market 市场 市場; marketing 营销 マーケティング;
    meeting 会议 会議 ミーティング 議事録; memory 内存 记忆 メモリ 記憶; merge 合并 マージ 結合;
    message 消息 メッセージ; metric 指标 指標 メトリクス; migrate 迁移 移行 マイグレーション;
    mobile 手机 移动端 モバイル スマホ; model 模型 モデル; module 模块 モジュール;
    monitor 监控 監視 モニタリング; music 音乐 音楽; network 网络 ネットワーク; news 新闻 ニュース;
    note 笔记 ノート メモ; notify 通知; optimize 优化 最適化; outline 大纲 アウトライン;
    package 打包 パッケージ; page 页面 ページ; paper 论文 論文; password 密码 パスワード;
    patent 专利 特許; payment 支付 決済; performance 性能 パフォーマンス; permission 权限 権限;
    photo 照片 写真; pipeline 流水线 パイプライン; plan 计划 规划 計画; plugin 插件 プラグイン;
    presentation 演示 プレゼン; price 价格 定价 価格; privacy 隐私 プライバシー;
    product 产品 製品 プロダクト; prompt 提示词 プロンプト; proofread 校对 润色 校正;
    prototype 原型 プロトタイプ; proxy 代理 プロキシ; publish 发布 公開; quality 质量 品質;
    query 查询 クエリ; record 录音 録音; refactor 重构 リファクタ リファクタリング;
    release 发版 上线 リリース; report 报告 报表 報告 レポート; repository 仓库 リポジトリ;
    requirement 需求 要件; research 研究 调研 調査 リサーチ; restore 恢复 復元;
    resume 简历 履歴書; review 审查 评审 审核 レビュー; risk 风险 リスク; rule 规则 ルール;
    sales 销售 営業 売上; scan 扫描 スキャン; schedule 日程 定时 予定 スケジュール;
    schema スキーマ; scrape 抓取 爬虫 スクレイピング; screen 屏幕 画面;
    screenshot 截图 スクリーンショット スクショ; script 脚本 スクリプト; search 搜索 检索 検索;
    secret 密钥 シークレット; security 安全 セキュリティ; server 服务器 サーバー;
    session 会话 セッション; skill 技能 スキル; slide 幻灯片 スライド; specification 规格 仕様;
    speech 语音 スピーチ; split 拆分 分割; spreadsheet 电子表格 表計算 スプレッドシート;
    statistics 统计 統計; stock 股票 株価; storage 存储 ストレージ; strategy 策略 战略 戦略;
    style 样式 风格 スタイル; subtitle 字幕; summarize 总结 摘要 要約; sync 同步 同期;
    table 表格 テーブル; template 模板 テンプレート; terminal 终端 ターミナル; test 测试 テスト;
    text 文本 テキスト; theme 主题 テーマ; ticket 工单 チケット; title 标题 タイトル;
    train 训练 訓練; transcribe 转录 转写 文字起; translate 翻译 翻訳; travel 旅行 旅游;
    tutorial 教程 チュートリアル; ui 界面; upgrade 升级 アップグレード; upload 上传 アップロード;
    validate 校验 バリデーション; verify 验证 検証; version 版本 バージョン; video 视频 動画 ビデオ;
    visualize 可视化 可視化; vulnerability 漏洞 脆弱性; weather 天气 天気; web 网页 ウェブ;
    website 网站 サイト; workflow 工作流 ワークフロー; write 写作 撰写 執筆;
    create 创建 作成; generate 生成; improve 改进 改善; manage 管理; update 更新
"""

ENGLISH_FOR = {
    word.rstrip("ー"): english
    for english, *words in map(str.split, _GLOSSARY.split(";"))
    for word in words
}
