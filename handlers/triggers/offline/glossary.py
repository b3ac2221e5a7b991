"""Everyday computing and office words in Chinese and Japanese, by their English equivalent.

Descriptions are often in English when requests are not, and would otherwise share no term.
"""

_ENTRIES = """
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
    for english, *words in map(str.split, _ENTRIES.split(";"))
    for word in words
}
