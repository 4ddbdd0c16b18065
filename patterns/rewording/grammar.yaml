# The small words that the rewording gate reads. Each list has commas between its entries.

# What must survive a rewrite. Each word of `always` in one text needs a word of `always` or of
# `sometimes` in the matching clause of the other. A word of `implied` serves too, but only in the
# original: a rewrite may spell a marker out, and may not blur one. A phrase of `never` only looks
# like a marker. Entries match in any inflection, though one in -ly or -ing needs that ending.
# The longest wins, and X1 stands for any placeholder.
markers:
  negation:
    always: >-
      not, no, never, none, nothing, nobody, nowhere, neither, non, without, unless, except, avoid,
      rather than, instead of, refrain, forbid, forbidden, prohibit, prevent, stop, quit, cease, skip, omit,
      exclude, ignore, disregard, disable, deactivate, off, lack, missing, absent, insufficient, unable,
      unsupported, unavailable, unauthenticated, unauthorized, unencrypted, unsigned, unsafe, untrusted,
      unverified, unread, invalid, incorrect, impossible, fail to, refuse to, unlike, in contrast,
      as opposed to, other than, apart from, aside from, everything but, anything but, free of, free from,
      leave out, leave it out, leave them out, left out, keep out, keep it out, keep them out, stay out,
      steer clear, rule out, at no point, hardly, rarely, seldom, barely, scarcely,
      不, 没, 沒, 别, 勿, 未, 无, 無, 非, 禁止, 避免
    sometimes: >-
      nor, zero, otherwise, instead, free, over, less, fail, halt, abort,
      leave, filter out, opt out, outside, out of, from scratch, in place of,
      inadequate, unchanged, invisible, unsure, pause,
      bypass, against, all but, reject, refuse, absence, exception, optional
    never: >-
      no matter, regardless, not only, nothing but, no more than, no fewer than, no less than, whether or not,
      sign off, go off, send off, sent off, show off, start off, set off, kick off, hand off, one off,
      trade off, hands off, 不同, 非常, 别的, 分别, 识别, 类别, 级别, 区别, 特别, 未来
  obligation:
    always: must, must always, must not, must never, have to, has to, always, mandatory, require, 必须, 必須, 务必, 始终, 总是
    sometimes: >-
      need, ensure, make sure, be sure, see to it, necessary, unnecessary, essential, every time, each time,
      at all times, requirement, call for, demand, compulsory, obligatory, every, whenever, never, do not,
      需要, 确保, 一定
  exemption:
    always: need not, not have to, not need, no need, not required, not necessary, unnecessary, 不必, 无需
    sometimes: need, require, necessary, without, no, nothing, optional, needless, unneeded, 不需, 不用, 无须
  assurance:
    always: ensure, make sure, be sure
    sometimes: >-
      must, have to, has to, so, keep, guarantee, check, verify, confirm, see to it, take care, remember,
      make certain, always
  recommendation:
    always: >-
      should, ought, recommend, advise, advisable, consider, ideally, preferably, suggest, encourage, try to,
      good idea, worth, wise to, helpful to, it helps to, 应该, 应当, 建议, 最好
    sometimes: >-
      prefer, best, propose, perfect, ideal, advice, think, into account, in mind, recommendation, suggestion,
      weigh, treat, regard, count, favor, attempt, aim, indicate, 推荐, 应
    never: >-
      should you, should the, should a, should an, should any, should it, should there, should your,
      should they, should this, should that, should X1
  permission:
    always: can, 可以
    sometimes: >-
      may, might, could, let, allow, enable, able, unable, ability, capable, capability, help, possible,
      available, usable, actionable, permit, support, use, would, safe to, free to, offer, that can,
      which can, who can, that you can, which you can, so you can, so they can, so it can, can be found,
      能, 可, 允许
    implied: so, for, to, give, provide
  possibility:
    always: may, might, could, feel free, free to, perhaps, maybe, possibly, sometimes, welcome to, 可能
    sometimes: can, able, allow, permit, possible, potential, optional, would, likely, at times, occasionally, 可以
  option:
    always: >-
      optional, if you like, if you wish, if you want, if you prefer, if you choose, if desired, convenient,
      discretion, up to you, if possible, where possible, when possible, whenever possible, wherever possible,
      feasible, where practical, wherever you can, nice, an option, your call, choose to, at will, see fit,
      if you feel, if you care, as you like, as you wish, as you please,
      可选
    sometimes: may, option, choice, as needed, if needed, 可以
  condition:
    always: >-
      if, when, whenever, wherever, unless, otherwise, provided that, in case, as long as, so long as,
      depending, as needed, as necessary, should you, should the, should a, should an, should any, should it,
      should there, should your, should they, should this, should that, should X1,
      如果, 若, 假如, 除非
    sometimes: >-
      once, while, where, whether, provided, suppose, assuming, without, during, depend, after, upon,
      on request, any time, each time, every time, the time, first time, anywhere, everywhere, in the event,
      in the absence, as you, according, based, else, 时, 一旦, 的话, 否则
    implied: for, as, with, on, in, that, optional
    never: as if
  generalization:
    always: >-
      regardless, whatever, whichever, no matter, irrespective, in every case, in all cases, either way,
      whether or not, or otherwise, anyway, at any time, anytime, everywhere, anywhere
    sometimes: >-
      ever, what, which, anything, everything, whether, any, all, every, always, wherever, whenever, even,
      throughout
  limit:
    always: only, solely, exclusively, nothing but, 只, 仅, 僅
    sometimes: just, merely, alone, single, sole, unique, simply, purely, reserve, limit, restrict, 才, 唯
    implied: one
    never: not only
  earlier step:
    always: before, prior to, 之前, 以前
    sometimes: first, then, until, ahead, beforehand, in advance, earlier, previous, 先, 前
  later step:
    always: after, afterwards, once, 之后, 之後, 以后
    sometimes: then, follow, until, next, later, subsequent, when, as soon as, upon, time, 然后, 后
    never: after all, at once, once more, once again, look after
  end:
    always: until, till, 直到
    sometimes: last, end, wait, to, only after, only once, only when
    implied: for
  upper bound:
    always: at most, maximum, fewer than, less than, no more than, 最多
    sometimes: up to, within, under, max, or fewer, or less, cap, limit, greatest, most, as much, highest
    never: no fewer than, no less than
  lower bound:
    always: at least, minimum, no fewer than, no less than, 至少
    sometimes: or more, over, above, min, minimal

# A rewrite may not lose a word of one side and gain one of the other.
opposites:
  - ["allow, permit, accept, approve, grant", "block, deny, reject, refuse, decline"]
  - ["inside, within", "outside, out of"]
  - ["succeed, success, successful", "fail, failure"]
  - ["increase, raise, higher, highest", "decrease, reduce, lower, lowest"]
  - ["easy, simple", "hard, difficult, tricky"]
  - ["fast, faster, quick, quicker", "slow, slower"]
  - ["safe, secure", "dangerous, risky"]
  - ["right, correct, true", "wrong, false"]
  - ["same, identical", "different"]
  - ["automatic, automatically", "manual, by hand"]
  - ["newest, latest", "oldest, earliest"]
  - ["local", "remote"]

# These negate a word, as "less" does at its end.
negative_prefixes: [un, non]
# These do so only where the other text has the bare word, since "inform" does not deny "form".
doubtful_prefixes: [in, im, il, ir, dis]

# A clause begins at one of these, or at a punctuation mark.
conjunctions: and, or, but, then, so, because, if, when, whenever, unless, while, once

# Phrases that only join other words, so a rewrite may bring them in or leave them out.
connectives: >-
  by means of, by way of, in order, so as, and so on, and so forth, etc, as well, along with, together with,
  in addition, plus, among them, in terms of, with the help of, thanks to, due to, in the form of,
  rather than, instead, although, though, however, simply, please, afterwards, whatever, whichever, wherever,
  something, anything, everything, thing, inside, throughout, upon, alongside, too, thus, therefore, able to,
  for instance, for example, way, namely, alternatively, additionally, likewise, similarly, furthermore,
  moreover, besides, next, doing, after all, otherwise, so far, others, meanwhile, finally, lastly,
  如果, 若, 则, 不要, 没有, 必须, 可以, 之前, 以前, 之后, 以后, 然后, 接着, 同时, 并, 这个, 一个, 该, 进行

# A clause that gives an order may have these before its verb.
before_an_order: and, but, then, always, also, first

# After the first word of a clause, one of these shows that word to be a verb with an object.
objects: the, a, an, your, their, its, it, them, this, that, these, those, each, every, all, any, both, everything, anything

# What follows one of these is the means by which a thing is done.
instruments: use, with, via, through, by, by means of, by way of

numbers: >-
  two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, fifteen, twenty, thirty, forty, fifty,
  sixty, hundred, thousand, million, billion, dozen, twice, half, quarter, dozens, hundreds, thousands,
  millions, billions, thirteen, fourteen, sixteen, seventeen, eighteen, nineteen, seventy, eighty, ninety,
  second, third, fourth, fifth, 二, 两, 三, 四, 五, 六, 七, 八, 九, 十, 百, 千, 万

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
