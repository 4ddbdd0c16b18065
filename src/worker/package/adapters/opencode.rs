//! An opencode plugin: code under `.opencode/`, or an npm package built on the plugin API, and
//! what `opencode.json` starts.

use super::survey::{Survey, each, strings};
use super::{Label, hooks};
use crate::skill::{PackageKind, opencode_root};

const API: &str = "@opencode-ai/plugin";
const CONFIGS: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// The sections of the config that hold commands.
const SECTIONS: [(&str, &str); 4] =
    [("mcp", "mcp"), ("lsp", "lsp"), ("formatter", "formatter"), ("experimental", "hook")];

pub fn read(survey: &mut Survey) -> Option<Label> {
    let prompts = ["command", "commands", "agent", "agents"];
    survey.prompts.extend(prompts.map(|folder| format!(".opencode/{folder}")));
    let is_config = |path: &str| CONFIGS.contains(&path.strip_prefix(".opencode/").unwrap_or(path));
    for config in survey.matching(is_config) {
        let fields = survey.settings(config);
        for (key, label) in SECTIONS {
            hooks::walk(survey, config, label, label, &fields[key]);
        }
        // An item is a name, or a name and its options.
        for name in each(&fields["plugin"]).iter().filter_map(|item| strings(item).next()) {
            if name.starts_with('.') {
                survey.entry_point(config, name);
            } else {
                survey.list(config, format!("plugin:{name}"));
                survey.fault(rule!("plugin.part-elsewhere"), config, name);
            }
        }
    }

    let mut manifest = None;
    let project = survey.package_json();
    for code in survey.matching(|path| opencode_root(path) == Some("")) {
        survey.entry_point(code, &code.path);
        manifest = manifest.or(Some(code));
    }
    let uses_api = ["dependencies", "peerDependencies", "devDependencies"]
        .iter()
        .any(|list| !project[list][API].is_null());
    if let Some(file) = survey.get("package.json").filter(|_| uses_api) {
        let main = [&project["main"], &project["module"], &project["exports"]];
        if let Some(path) = main.iter().find_map(|path| path.as_str()) {
            survey.entry_point(file, path);
        }
        manifest = Some(file);
    }
    Some(Label::of(PackageKind::OpencodePlugin, &manifest?.path, &project))
}
