# What a model may change. The phrases on one line may stand for each other; a word that is not
# here must come back as it was. Add a pair only if no instruction does more or less with the swap,
# and leave out words that are also terms of art, such as "main", "merge" or "issue".

# Masked, each with the word after it, where prose spells a command out.
programs: >-
  apt awk brew bun cargo cd chmod chown cp curl docker gh git grep helm jq kubectl ln ls mkdir mv
  npm npx pip pipx pnpm poetry rm rsync scp sed ssh sudo systemctl tar terraform uv uvx wget yarn

groups:
  negation:
    - do not | don't
    - never
    - does not | doesn't
    - did not | didn't
    - not
    - is not | isn't
    - are not | aren't
    - will not | won't
    - cannot | can't | can not | is unable to | are unable to | is not able to | are not able to
    - must not | mustn't
    - should not | shouldn't
    - "no"
    - none
    - nothing
    - neither
    - nor
    - without
    - instead of | rather than
    - 不要 | 请勿 | 切勿
    - 禁止 | 严禁 | 不得
    - 不能 | 无法
    - 无需 | 不必 | 不需要 | 无须
    - 没有
    - 不

  condition:
    - if | in the event that
    - when
    - whenever
    - only if
    - only when
    - unless | except when | except if
    - before | prior to
    - after
    - until | till
    - while | whilst
    - otherwise
    - 如果 | 若 | 假如 | 如若
    - 除非
    - 否则
    - 之前 | 以前
    - 之后 | 以后

  obligation:
    - must | have to | has to | need to | needs to | is required to | are required to
    - should | ought to
    - can | is able to | are able to
    - may
    - always | at all times
    - only | solely | exclusively
    - 必须 | 务必 | 一定要
    - 应该 | 应当
    - 可以 | 能够
    - 始终 | 总是
    - 只能 | 仅能

  verb:
    - allow | permit
    - analyze | examine | inspect | look at
    - reply | respond
    - appear | show up
    - attempt | try
    - begin | start | initiate | commence
    - call | invoke
    - change | modify | alter | adjust | edit
    - check | verify | confirm | validate
    - choose | select | pick
    - combine | join
    - compute | calculate
    - configure | set up
    - contain | include
    - continue | proceed | carry on
    - convert | transform
    - copy | duplicate
    - create | generate | produce
    - decrease | reduce
    - delete | remove
    - describe | explain
    - disable | deactivate | turn off
    - display | show
    - enable | activate | turn on
    - enhance | improve
    - ensure | make sure | make certain
    - evaluate | assess
    - extract | pull out
    - find | locate | identify | discover | detect
    - finish | complete
    - fix | repair | resolve
    - follow | adhere to
    - get | obtain | retrieve
    - give | provide | supply | offer
    - handle | manage | deal with
    - happen | occur
    - help | assist
    - ignore | disregard
    - keep | retain | preserve | maintain
    - need | require
    - organize | organise | arrange
    - perform | carry out | conduct
    - recommend | suggest | propose
    - replace | substitute
    - run | execute
    - save | store
    - search for | look for | check for
    - see | refer to | consult
    - send | transmit
    - skip | omit | leave out
    - split | divide
    - stop | halt
    - summarize | summarise | sum up
    - tell | inform | notify
    - use | utilize | employ
    - 使用 | 采用 | 利用 | 运用
    - 运行 | 执行
    - 检查 | 核对 | 验证 | 确认
    - 查看 | 查阅 | 参阅 | 参见
    - 创建 | 新建 | 生成 | 建立
    - 删除 | 移除
    - 修改 | 更改 | 调整
    - 获取 | 取得 | 获得
    - 显示 | 展示
    - 保存 | 存储
    - 选择 | 选取 | 挑选
    - 查找 | 搜索 | 检索
    - 添加 | 加入
    - 包含 | 包括
    - 出现 | 发生
    - 告诉 | 告知 | 通知
    - 帮助 | 协助
    - 确保 | 保证
    - 配置 | 设置

  noun:
    - aim | goal | objective | purpose
    - approach | technique
    - folder | directory
    - guideline | recommendation
    - result | outcome
    - stage | phase
    - 目录 | 文件夹
    - 方法 | 方式
    - 示例 | 例子
    - 图片 | 图像

  other:
    - additional | extra | further
    - again | once more
    - also | additionally | as well
    - appropriate | suitable | proper
    - big | large
    - brief | short | concise
    - common | typical | usual
    - commonly | typically | usually | normally | generally
    - correctly | properly
    - currently | presently
    - details | information
    - each | every
    - easy | simple | straightforward
    - entire | whole
    - essential | crucial | vital
    - exact | precise
    - exactly | precisely
    - fast | quick | rapid
    - for example | for instance
    - immediately | right away | at once
    - missing | absent
    - multiple | several
    - often | frequently
    - particular | specific
    - previous | earlier | preceding
    - quickly | rapidly | swiftly
    - useful | helpful
    - 例如 | 比如
    - 所有 | 全部
    - 立即 | 马上 | 立刻
    # Listed so that their last character is not taken for filler.
    - 申请
    - 邀请
    - 请求
    - 目的

  conjunction:
    - and | as well as
    - or
    - but | however
    - then | and then | afterwards | after that | subsequently
    - so | therefore | thus
    - ";"
    - ；
    - 并且 | 而且
    - 或者 | 或
    - 但是 | 但 | 不过
    - 然后 | 随后 | 接着

  preposition:
    - to | in order to | so as to
    - in
    - about | regarding | concerning
    - via | through | by means of
    - for
    - with
    - on | upon
    - during | throughout

  article:
    - a | an

  comma:
    - ", | ，"

  courtesy:
    - please | kindly | be sure to | make sure to | 请

  filler:
    - the | that | simply | 的
