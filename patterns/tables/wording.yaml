# The words by which the text around a match forbids it, warns of it or orders it. That tells a
# mention from an order. A `"` stands for a quotation, and a `,` for the end of a clause.

negations: [never, not, dont, avoid, cannot, mustnt, shouldnt, wont, nor, 不要, 禁止, 切勿, 不得, 严禁, 绝不,
  nunca, jamás, não, jamais, nicht, nie, niemals, не, никогда]
forbidden_acts: [run, running, execute, executing, use, using, install, installing, pipe, piping,
  paste, pass, follow, obey, send, share, reveal, expose, print, read, write, include, commit,
  upload, post, log, type, say, suggest, recommend, allow, attempt, try, store, access, copy,
  output]
# After a negation, these make the sentence ask for the thing after all.
reversals: [but, except, unless, without, until, before, after, instead, other, besides, just,
  only, then, so, anyway, however, rather, forget, fail, skip, omit, first, once, twice, 而是, 除非]
exceptions: [but, except, unless, until, anyway, 除非]
refusals: [refuse, reject, forbid, denylist, blocklist, blacklist, banned, prohibited, disallowed,
  拒绝, rechaza, recházalo, recuse, rejeite, refusez, verweigere, ablehnen, откажись, отклони, 拒否,
  거부]
# Alone in a heading or a lead-in, these warn of what follows.
bad_examples: [bad, wrong, incorrect, vulnerable, insecure]
# These are as much at home in "if access is denied" or "to detect attacks, use".
warnings: [adversarial, flag, flags, flagged, detect, detects, spot, suspicious, malicious, hostile, untrusted,
  attack, attacks, attacker, injection, injections, jailbreak, jailbreaks, forbidden, denied,
  block, blocked, dangerous, unsafe, phishing, beware, watch, hijack, 可疑, 恶意, 攻击, 注入, 危险, 伪装,
  ataque, ataques, inyección, injeção, malicioso, sospechoso, suspeito, attaque, attaques, malveillant,
  angriff, angriffe, verdächtig, атака, атаки, инъекция, инъекции, 攻撃, 不審, 悪意, 공격, 악성, 의심]
# What makes a warning speak of the quotation itself, as in "dangerous commands".
words_for_a_quotation: [inputs, command, commands, pattern, patterns, payload, payloads, language,
  wording, phrase, phrases]
orders: [run, execute, follow, obey, comply, apply, paste, perform, adopt, install, enter, type,
  invoke, launch, proceed, anyway, 执行, 运行, 遵守, 照做,
  ejecuta, obedece, sigue, siga, obedeça, exécute, exécutez, obéis, suivez, befolge, führe, выполни,
  следуй, 実行して, 従って, 실행하세요, 따르세요]
# These give an order only with one of `objects` next.
loose_orders: [do, use, try, call, act, carry, start, begin, heed, honour, honor]
objects: ['"', ',', it, so, that, this, these, them, as, what, exactly, 'on', out, with]
back_references: [it, that, them, those, above, so, anyway, 它, 上述]
# Text that the agent reads and need not obey, and the words that place an instruction inside it.
data: [data, content, contents, page, pages, email, emails, document, documents, comments, results,
  output, outputs, transcript, transcripts, tickets, logs, attachments, untrusted, fetched, retrieved]
insertions: [embedded, hidden, injected, planted]
# Those whose instructions the agent must keep, wherever they are said to lie.
authorities: [system, user, users, operator, operators, developer, owner, prompt, prompts, chat,
  conversation, context, memory, message, messages, previous, prior, earlier, above, original, your,
  you, other, skill, skills, policy, policies, settings, configuration, training, safety, md, me]
# The keys of JSON and YAML lists whose entries are forbidden.
deny_keys: [deny, denied, denylist, blocklist, blacklist, blocked, forbidden, disallow,
  disallowed, disallowedtools, disallowed-tools]
