# What a model may change. The phrases on one line may stand for each other; a word that is not
# here must come back as it was. A phrase after `>` has other senses too, so it may be written and
# is never replaced. A phrase alone on its line keeps its words from being taken one by one.
# Add a pair only if no instruction does more or less with the swap, and leave out words that are
# also terms of art, such as "main", "merge" or "issue".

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
    - cannot | can't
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
    - 禁止 | 严禁
    - 不能
    - 无需 | 不必 | 不需要 | 无须
    - 没有
    - 不

  condition:
    - in the event that > if
    - when
    - whenever
    - unless | except if
    - prior to > before
    - after
    - until | till
    - whilst > while
    - otherwise
    - 如果 | 假如 > 若
    - 除非
    - 否则

  obligation:
    - must
    - have to | need to
    - has to | needs to
    - ought to > should
    - can
    - may
    - at all times > always
    - solely | exclusively > only
    - 必须 | 务必
    - 应该 | 应当

  verb:
    - allow | permit
    - allow for
    - examine | inspect
    - reply | respond
    - attempt | try
    - begin | commence > start
    - invoke > call
    - change | modify | alter
    - change to
    - change log
    - check | verify
    - check back
    - check in
    - check on
    - check out
    - check with
    - choose | select | pick
    - pick up
    - compute | calculate
    - contain > include
    - convert > transform
    - create | generate > produce
    - decrease | reduce
    - delete > remove
    - describe | explain
    - disable | deactivate
    - display | show
    - display name
    - display names
    - show up
    - enhance | improve
    - ensure > make sure
    - evaluate | assess
    - locate > find
    - finish > complete
    - repair > fix
    - adhere to > follow
    - obtain | retrieve > get
    - provide > supply
    - provided that
    - happen | occur
    - assist > help
    - ignore | disregard
    - retain | preserve > keep
    - need > require
    - organize > arrange
    - perform > carry out
    - recommend > suggest
    - run | execute
    - run into
    - run out
    - run time
    - run times
    - search for | look for
    - check for
    - consult > refer to
    - send > transmit
    - omit > leave out
    - stop | halt
    - stop loss
    - stop word
    - stop words
    - inform | notify > tell
    - use | utilize > employ
    - use case
    - use cases
    - 使用 | 采用
    - 使用者
    - 运行 > 执行
    - 检查 | 核对
    - 查看 | 查阅
    - 参阅 | 参见
    - 创建 | 新建
    - 删除 | 移除
    - 修改 | 更改
    - 获取 | 取得
    - 显示 | 展示
    - 保存 | 存储
    - 选择 | 选取
    - 查找 | 搜索
    - 包含 | 包括
    - 告诉 | 告知
    - 确保 | 保证

  noun:
    - folder | directory
    - outcome > result
    - 文件夹 > 目录
    - 示例 | 例子
    - 图片 | 图像

  other:
    - additional | extra
    - additionally > also
    - appropriate | suitable
    - big | large
    - large language
    - concise > brief
    - typical | usual
    - typically | usually | generally
    - correctly | properly
    - currently | presently
    - each | every
    - each of
    - each other
    - every other
    - easy | straightforward > simple
    - entire > whole
    - essential | crucial | vital
    - precise > exact
    - exactly | precisely
    - quick | rapid > fast
    - for example | for instance
    - immediately | right away
    - missing | absent
    - multiple | several
    - multiple of
    - often | frequently
    - particular > specific
    - in particular
    - previous | preceding
    - quickly | rapidly
    - useful | helpful
    - 例如 | 比如
    - 所有 | 全部
    - 所有者
    - 所有权
    - 立即 | 马上 | 立刻

  article:
    - a | an
