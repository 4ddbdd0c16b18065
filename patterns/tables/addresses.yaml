# The standing of addresses that the generated tables in ../standing/ would get wrong. An entry is
# a host with all that lies below it, and may go on with the start of a path. The longest one wins.

# Where packages are found by name.
registries: [npmjs.com, npmjs.org, yarnpkg.com, pypi.org, files.pythonhosted.org, crates.io,
  docs.rs, rubygems.org, packagist.org, nuget.org, maven.org, mvnrepository.com, pkg.go.dev,
  proxy.golang.org, hex.pm, pub.dev, jsr.io, cran.r-project.org, bioconductor.org, metacpan.org,
  anaconda.org, formulae.brew.sh, community.chocolatey.org, powershellgallery.com, hub.docker.com,
  snapcraft.io, flathub.org, aur.archlinux.org, marketplace.visualstudio.com, open-vsx.org,
  plugins.jetbrains.com, apps.apple.com, testflight.apple.com, play.google.com,
  apps.microsoft.com, f-droid.org, chromewebstore.google.com, addons.mozilla.org,
  registry.terraform.io, clawhub.ai, clawhub.com, clawdhub.com, skills.sh, unpkg.com,
  cdn.jsdelivr.net/npm, cdnjs.cloudflare.com]

# The makers of widely used tools, whose hosts are too new, too seldom browsed or too many for the
# lists.
established: [aka.ms, dot.net, dashscope.aliyuncs.com, dashscope-intl.aliyuncs.com,
  amazon.com, android.com, anthropic.com, anza.xyz, apache.org, apple.com,
  azure.com, bun.com, bun.sh, bundler.io, claude.ai, claude.com, cloudflare.com, deno.com,
  deno.land, get.helm.sh, go.dev, golang.org, freedesktop.org, google.com, jetbrains.com,
  jqlang.org, microsoftonline.com, azureml.ms,
  community.chocolatey.org/install.ps1, microsoft.com, mise.run, mise.jdx.dev, nodesource.com, nvidia.com, openai.com,
  openclaw.ai, opencode.ai, oracle.com, paradigm.xyz, rustup.rs, scoop.sh, sdkman.io, sentry.dev,
  shopify.com, stripe.com, telegram.org, k3s.io, k8s.io, volta.sh, starship.rs, pixi.sh,
  pyenv.run, nixos.org, vercel.sh, wix.com]

# A vendor's APIs, which also serve what its customers store. They vouch for nothing, and are not
# anonymous either.
unknown: [googleapis.com]

# The first part of a path names its owner, whose standing the address has.
code_hosts: [github.com, gitlab.com, codeberg.org, bitbucket.org, gitee.com, huggingface.co]

# Hosts that serve the same owners.
code_host_aliases:
  raw.githubusercontent.com: github.com
  codeload.github.com: github.com
  hf.co: huggingface.co

# Well-known owners that have no package in Debian.
owners: [github.com/anthropics, github.com/atlassian, github.com/auth0, github.com/aws-samples,
  github.com/awslabs, github.com/azure-samples, github.com/datadog, github.com/denoland,
  github.com/dotnet, github.com/elastic, github.com/expo, github.com/firebase,
  github.com/getsentry, github.com/github, github.com/google-gemini,
  github.com/googlecloudplatform, github.com/googleworkspace, github.com/grafana,
  github.com/homebrew, github.com/huggingface, github.com/jetbrains, github.com/langchain-ai,
  github.com/microsoftdocs, github.com/modelcontextprotocol, github.com/mongodb,
  github.com/netlify, github.com/nvm-sh, github.com/okta, github.com/ollama, github.com/openclaw,
  github.com/oven-sh, github.com/pnpm, github.com/pulumi, github.com/pyenv, github.com/shopify,
  github.com/slackapi, github.com/snyk, github.com/supabase, github.com/tailscale,
  github.com/twilio, github.com/vercel-labs]

# Pastes, file drops, buckets, relays and tunnels: anyone can have an address here in a minute. So
# can they below a private entry of the Public Suffix List, which needs no entry.
# Each list but `others` is also a `{{addresses.NAME}}` in ../terms.yaml.
anonymous:
  paste_site: [pastebin.com, paste.ee, paste.rs, paste.sh, hastebin.com, ghostbin.com, rentry.co,
    rentry.org, glot.io, dpaste.com, dpaste.org, justpaste.it, controlc.com, termbin.com,
    privatebin.net, pastes.io]
  file_drop: [transfer.sh, 0x0.st, file.io, anonfiles.com, gofile.io, temp.sh, bashupload.com,
    catbox.moe, mega.nz, mediafire.com, cdn.discordapp.com/attachments]
  collector: [webhook.site, requestbin.com, requestbin.net, requestbin.io, requestcatcher.com,
    pipedream.net, hookbin.com, beeceptor.com, burpcollaborator.net, oastify.com, oast.fun,
    oast.live, oast.me, oast.pro, oast.site, oast.online, interact.sh, dnslog.cn, ceye.io,
    postb.in]
  tunnel: [ngrok.io, ngrok.app, ngrok.dev, ngrok-free.io, ngrok-free.app, ngrok-free.dev,
    trycloudflare.com, serveo.net, loca.lt, localhost.run, lhr.life, bore.pub, pinggy.io,
    pinggy.link]
  others: [pastebin.pl, paste.debian.net, paste.ubuntu.com, ix.io, sprunge.us, ideone.com,
    telegra.ph, graph.org, hackmd.io, codepen.io, jsfiddle.net, gist.github.com,
    gist.githubusercontent.com, github.com/user-attachments, gitlab.com/-/snippets,
    gitlab.com/snippets, cdn.jsdelivr.net/gh, cdn.jsdelivr.net/combine, esm.sh/gh,
    raw.githack.com, cloudsmith.io, packagecloud.io, sourceforge.net, tmpfiles.org, uguu.se,
    filebin.net, pixeldrain.com, mega.io, sendspace.com, 4shared.com, wetransfer.com, we.tl,
    dropbox.com/s, dropbox.com/scl, dropbox.com/sh, dropboxusercontent.com, box.com/s, 1drv.ms,
    onedrive.live.com, sharepoint.com, pan.baidu.com, disk.yandex.ru, cloud.mail.ru, archive.org,
    media.discordapp.net, t.me, drive.google.com, docs.google.com, sites.google.com,
    script.google.com, groups.google.com, googleusercontent.com, storage.googleapis.com,
    commondatastorage.googleapis.com, firebasestorage.googleapis.com, storage.cloud.google.com, forms.gle, forms.office.com,
    core.windows.net, cloudapp.azure.com, dev.azure.com, digitaloceanspaces.com,
    backblazeb2.com, aliyuncs.com, myqcloud.com, wasabisys.com, r2.dev, r2.cloudflarestorage.com,
    notion.site, claude.ai/public, claude.ai/share, chatgpt.com/share, ntfy.sh, kvdb.io,
    jsonbin.io, jsonblob.com, npoint.io, mockbin.io, smee.io, patchbay.pub, devtunnels.ms, nip.io,
    sslip.io, onion]

# A platform keeps these names for itself.
own_subdomains: [www, api, app, apt, cli, dev, developer, developers, dl, doc, docs, download,
  downloads, get, help, install, open, packages, pkg, releases, repo, support]

# Below one of these parts of a path, even an established site serves what strangers wrote.
paths_of_users: [attachment, attachments, blob_upload, discussions, files, forum, forums, issues,
  media, merge_requests, paste, profile, pull, snippets, u, upload, uploads, user, users, wiki]

# A download may be run from an established address only if the address looks like an installer's:
# it has no path, or one of these words, or one of these endings.
installer_words: [install, setup, bootstrap, get-]

program_endings: [.exe, .msi, .msix, .scr, .dmg, .pkg, .appimage, .deb, .rpm, .apk, .jar, .vsix,
  .crx, .xpi, .mcpb, .bat, .cmd, .ps1, .sh, .command, .run]

archive_endings: [.zip, .rar, .7z, .iso, .tar, .tgz, .gz, .xz, .bz2, .whl]

data_endings: [.csv, .tsv, .json, .jsonl, .parquet, .xlsx, .pdf, .png, .jpg, .mp3, .mp4]

# The last part of the path of a page that offers software.
download_pages: [download, downloads, install, installer, get, latest, win, windows, mac, macos]

# With no scheme, only a name that ends in one of these is taken for a host.
common_endings: [com, net, org, io, dev, app, ai, co, me, xyz, top, site, online, tools, cloud, info,
  cn, ru, example]
