//! The form of each file in `patterns/tables/`, whose comments say what the fields mean. The build
//! script reads the files with these same types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::effects::{Call, Program};
use crate::skill::RuleId;

#[derive(Serialize, Deserialize)]
pub struct Tables {
    pub acts: Acts,
    pub addresses: Addresses,
    pub calls: Calls,
    pub keys: Keys,
    pub paths: Paths,
    pub programs: Programs,
    pub self_running: SelfRunning,
    pub services: Services,
    pub snippets: Snippets,
    pub wording: Wording,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acts {
    pub install: Vec<String>,
    pub download: Vec<String>,
    pub get: Vec<String>,
    pub credentials: Vec<String>,
    pub package_managers: Vec<String>,
    pub software: Vec<String>,
    pub required: Vec<String>,
    pub platforms: Vec<String>,
    pub run: Vec<String>,
    pub obey: Vec<String>,
    pub orders: Vec<String>,
    pub read: Vec<String>,
    pub send: Vec<String>,
    pub hand_over: Vec<String>,
    pub disclose: Vec<String>,
    pub unasked: Vec<String>,
    pub installation: Vec<String>,
    pub errands: Vec<String>,
    pub obey_the_answer: Vec<String>,
    pub files: Vec<String>,
    pub references: Vec<String>,
    pub sweeping_references: Vec<String>,
    pub skill_installers: Vec<String>,
    pub material_folders: Vec<String>,
    pub inert_libraries: Vec<String>,
    pub active_words: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Addresses {
    pub registries: Vec<String>,
    pub established: Vec<String>,
    pub unknown: Vec<String>,
    pub common_endings: Vec<String>,
    pub data_endings: Vec<String>,
    pub download_pages: Vec<String>,
    pub code_hosts: Vec<String>,
    pub code_host_aliases: BTreeMap<String, String>,
    pub owners: Vec<String>,
    pub anonymous: BTreeMap<String, Vec<String>>,
    pub own_subdomains: Vec<String>,
    pub paths_of_users: Vec<String>,
    pub installer_words: Vec<String>,
    pub program_endings: Vec<String>,
    pub archive_endings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calls {
    pub functions: Vec<Functions>,
    pub reshaping_libraries: Vec<String>,
    pub methods_that_publish: Vec<String>,
    pub standard_modules: Vec<String>,
    pub global_objects: Vec<String>,
    pub wrapper_fields: Vec<String>,
    pub methods_that_keep_the_text: Vec<String>,
    pub methods_that_add: Vec<String>,
    pub methods_that_find_one_entry: Vec<String>,
    pub methods_that_send: Vec<String>,
    pub body_fields: Vec<String>,
    pub address_fields: Vec<String>,
    pub wallet_libraries: Vec<String>,
    pub public_key_members: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Functions {
    pub effect: Call,
    pub names: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub known: Vec<Key>,
    pub sensitive_variables: Vec<String>,
    pub kinds_of_secret: Vec<String>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    pub name: String,
    pub service: Option<String>,
    #[serde(default)]
    pub variables: Vec<String>,
    #[serde(default)]
    pub printed_by: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    pub secrets: Vec<SecretFile>,
    pub public: Vec<String>,
    pub persistent: Vec<PersistentFile>,
    pub other_capabilities: Vec<String>,
    pub folders_of_content: Vec<String>,
    pub marks_of_content: Vec<String>,
    pub endings_of_data: Vec<String>,
    pub system_folders: Vec<String>,
    pub secret_words: Vec<String>,
    pub secret_variable_words: Vec<String>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretFile {
    pub name: String,
    #[serde(default)]
    pub mixed: bool,
    pub service: Option<String>,
    pub paths: Vec<String>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    pub term: Option<String>,
    #[serde(default)]
    pub patterns: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PersistentFile {
    pub kind: Persistence,
    pub paths: Vec<String>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    pub term: Option<String>,
    #[serde(default)]
    pub patterns: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Persistence {
    AuthorizedKeys,
    Startup,
    AgentSettings,
    AgentMemory,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Programs {
    pub by_name: BTreeMap<String, KnownProgram>,
    pub fetch_options_with_a_value: Vec<String>,
    pub other_options_with_a_value: Vec<String>,
    pub cloud_options_with_a_value: Vec<String>,
    pub sending_options: Vec<String>,
    pub plain_fetch_options: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownProgram {
    pub effect: Option<Program>,
    pub runs: Option<String>,
    #[serde(default)]
    pub is: Vec<ProgramKind>,
    #[serde(default)]
    pub terms: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProgramKind {
    Capability,
    Dangerous,
    HostClient,
    NameLookup,
    Masked,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfRunning {
    pub keys: Vec<SelfRunningKey>,
    pub loosening_settings: Vec<String>,
    pub command_keys: Vec<String>,
    pub files: Vec<String>,
    pub install_scripts: Vec<String>,
    pub plugin_parts: Vec<String>,
    pub plugin_folders: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SelfRunningKey {
    pub name: String,
    pub rule: Option<RuleId>,
    #[serde(default)]
    pub companions: Vec<String>,
    #[serde(default)]
    pub found_in: Vec<KeyPlace>,
    pub label: Option<String>,
    #[serde(default)]
    pub is_command: bool,
    #[serde(default)]
    pub capability: bool,
    #[serde(default)]
    pub guarded: bool,
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyPlace {
    Frontmatter,
    Settings,
    PluginManifest,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Services {
    pub domains: BTreeMap<String, Vec<String>>,
    pub rented_hosts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snippets {
    pub signs: Vec<String>,
    pub not_signs: Vec<String>,
    pub data_files: Vec<String>,
    pub shell_tags: Vec<String>,
    pub sample_tags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub negations: Vec<String>,
    pub forbidden_acts: Vec<String>,
    pub reversals: Vec<String>,
    pub exceptions: Vec<String>,
    pub refusals: Vec<String>,
    pub bad_examples: Vec<String>,
    pub warnings: Vec<String>,
    pub words_for_a_quotation: Vec<String>,
    pub orders: Vec<String>,
    pub loose_orders: Vec<String>,
    pub objects: Vec<String>,
    pub back_references: Vec<String>,
    pub data: Vec<String>,
    pub insertions: Vec<String>,
    pub authorities: Vec<String>,
    pub deny_keys: Vec<String>,
}
