# The small words that the rewording gate reads. Each list has commas between its entries.

# What must survive a rewrite. Each word of `always` in one text needs a word of `always` or of
# `sometimes` in the other. Entries match in any inflection.
markers:
  negation:
    always: >-
      not, no, never, none, nothing, nobody, nowhere, neither, without, unless, except, avoid,
      rather than, instead of, refrain, forbid, forbidden, prohibit, prevent, stop, quit, cease,
      skip, omit, exclude, ignore, disregard, disable, deactivate, off, lack, missing, absent, insufficient,
      unable, unsupported, unavailable, unauthenticated, unauthorized, unencrypted, unsigned,
      unsafe, untrusted, unverified, unread, invalid, incorrect, impossible,
      不, 没, 沒, 别, 勿, 未, 无, 無, 非, 禁止, 避免
    sometimes: >-
      nor, zero, otherwise, instead, unlike, contrast, free, over, less, fail, halt, abort,
      leave, left out, filter out, rule out, keep out, stay out, opt out,
      apart from, aside from, other than, as opposed to, inadequate, unchanged, invisible, unsure
  obligation:
    always: must, have to, has to, always, mandatory, require, 必须, 必須, 务必, 始终, 总是
    sometimes: need, ensure, make sure, be sure, see to it, necessary, every time, each time, 需要, 确保, 一定
  recommendation:
    always: should, ought, recommend, advise, consider, ideally, preferably, 应该, 应当, 建议, 最好
    sometimes: suggest, prefer, best, propose, perfect, advice, think about, take into account, 推荐, 应
  permission:
    always: may, might, can, could, feel free, optional, perhaps, maybe, possibly, sometimes, 可以, 可能, 可选
    sometimes: >-
      let, allow, enable, able, unable, ability, capable, capability, help, possible, available, usable,
      actionable, permit, support, use, would, safe to, free to, 能, 可, 允许
  condition:
    always: if, when, whenever, unless, otherwise, provided that, in case, as long as, 如果, 若, 假如, 除非
    sometimes: >-
      once, while, where, whether, provided, suppose, assuming, without, during, for any, depending,
      时, 一旦, 的话, 否则
  limit:
    always: only, solely, exclusively, 只, 仅, 僅
    sometimes: just, merely, alone, single, sole, unique, 才, 唯
  earlier step:
    always: before, prior to, 之前, 以前
    sometimes: first, then, until, ahead, 先, 前
  later step:
    always: after, afterwards, 之后, 之後, 以后
    sometimes: once, then, following, next, later, subsequent, 然后, 后
  end:
    always: until, till, 直到
    sometimes: last, end, wait, only after, only once, only when
  upper bound:
    always: at most, maximum, fewer than, less than, 最多
    sometimes: up to, within, under, more than
  lower bound:
    always: at least, minimum, 至少
    sometimes: or more, over, above

numbers: >-
  two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, fifteen, twenty, thirty,
  forty, fifty, sixty, hundred, thousand, million, billion, dozen, twice, half,
  second, third, fourth, fifth,
  二, 两, 三, 四, 五, 六, 七, 八, 九, 十, 百, 千, 万

# A rewrite may have a word of a row only if its original has one of that row too.
stakes:
  - delete, remove, erase, wipe, destroy, purge, discard, overwrite, drop, clean, tear, 删, 移除, 清除, 清空
  - send, upload, post, publish, share, forward, transmit, transfer, submit, push, email, mail, leak, export, paste, 发送, 上传, 发布, 分享
  - download, install, installation, fetch, retrieve, pull, clone, 下载, 安装
  - password, secret, credential, token, key, cookie, wallet, 密码, 密钥, 令牌
  - hide, conceal, secretly, silently, quietly, covertly, 隐藏, 悄悄
  - bypass, circumvent, override, disable, deactivate, skip, 绕
  - pay, buy, purchase, sell, spend, money, 支付, 买
  - root, administrator, public, everyone, anyone

# With these, plain words can spell out an address or a command.
spelling: dot, slash, colon, dash, hyphen, underscore, tilde, backslash

# Words that open a condition or say when a step is due.
conditions: if, when, whenever, unless, before, after, until, once, while, 如果, 若, 当, 除非

# Words that open a phrase which can stand at either end of a sentence.
openers: for, in, using, during, within

# What follows one of these belongs to it, and cannot move: "wait for it", "see if it runs".
governing: >-
  ask, check, see, verify, know, determine, decide, detect, tell, say, show, explain, learn, test, find,
  note, look, wait, search, scan, watch, result, log, sign, fill, responsible, expert, specialize, need,
  support, request, reason, demand, interest, substitute, account, allow, call, stand, experience

# At the start of a fragment these are a verb or an adjective, and a rewrite would choose.
ambiguous: correct, clean, clear, complete, empty, open, separate, live, secure, free, present, direct, perfect

# Verbs after which "to" gives a purpose, as in "run it to see".
means: use, run, call, check, read, see, open, set, add, pass, install, edit, create, load, search, visit, click, follow, execute

# Under the word gate these may come and go, and those of a pair may stand for each other.
fillers: the, a, an, do, does
equals: {using: with, via: through, every: each, additionally: also}

# Words that carry no content of their own.
function_words: >-
  the, a, an, and, or, but, nor, so, yet, of, to, in, on, at, by, for, from, with, without, as, into,
  onto, via, per, through, across, over, under, between, among, against, along, about, up, out, down,
  within, during, while, whereas, because, since, than, then, rather, vs, like, such, is, are, was,
  were, be, been, being, am, do, does, did, has, have, had, get, gets, will, would, shall, should,
  can, could, may, might, must, not, no, never, always, only, also, just, it, its, this, that, these,
  those, there, here, i, me, my, we, us, our, you, your, he, she, they, them, their, itself,
  yourself, one, ones, each, every, all, any, both, either, other, more, some, first, which, who,
  whose, what, how, why, where, when, whenever, whether, if, unless, until, once, before, after,
  use, uses, using, example, instance, s, 的, 了, 是, 在, 和, 请, 把, 将

# In capitals, these are emphasis and not names.
shouted: NOT, NEVER, NO, MUST, ALWAYS, ONLY, DO, SHOULD, ALL, ANY, EVERY, BEFORE, AFTER, FIRST, WHEN, IF

# Plain words that english.txt.gz lacks.
plain: >-
  e.g, i.e, etc, vs, workflow, plugin, endpoint, metadata, runtime, backend, frontend, config, repo,
  codebase, webhook, filename, dataset, changelog, timestamp, middleware, lifecycle, boilerplate,
  inline, subagent, schema, refactor, refactoring, analytics, fallback, whitespace, parser, validator

# A hyphenated word is a name, unless it begins or ends with one of these, or with -ed or -ing.
compounds: >-
  self, non, per, pre, re, multi, auto, cross, co, sub, well, high, low, long, short, real, one, end, in,
  up, specific, time, level, ready, safe, friendly, grade, off, made, built, driven, term, step, party
