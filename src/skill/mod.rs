//! The vocabulary that the supervisor and its workers share.

mod act;
mod blob_id;
#[macro_use]
mod builtin_ids;
mod capability;
mod delivery;
mod dependencies;
mod digest;
mod escaped;
mod finding;
mod from_disk;
pub mod git;
mod host;
mod interval;
mod limits;
mod lines;
mod name;
mod origin;
mod outline;
mod packages;
mod path;
mod prompt;
mod publisher;
mod rebuild_level;
mod removal;
pub mod review;
mod rewording;
mod rule;
mod rule_files;
mod rule_id;
mod rules;
pub mod saved_text;
mod selection;
mod signals;
mod snapshot;
mod tree;
mod usage;
mod view;

pub use act::{Act, ListedAct, MAX_ACTS, Party, Standing};
pub use blob_id::BlobId;
pub use capability::{Capability, CapabilityKind};
pub use delivery::Delivery;
pub use dependencies::Dependencies;
pub use digest::Digest;
pub use escaped::{Escaped, needs_escape};
pub use finding::{Finding, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, Seen, Span};
pub use host::{AddressPattern, HostPattern, Standings};
pub use interval::Interval;
pub use limits::Limits;
pub use lines::{FileLines, LineClass};
pub use name::SkillName;
pub use origin::{Listing, Origin, Plain};
pub use outline::{Heading, Outline, Size};
pub use packages::{
    LeftOut, LeftOutCause, MARKETPLACE_FILE, PLUGIN_MANIFESTS, PackageInfo, PackageKind,
    PackageRoots, Scope, is_a_plugin, is_manifest_folder, is_packed_skill, is_readme,
    opencode_root,
};
pub use path::{MAX_PATH_BYTES, PathError, SafePath};
pub use prompt::{Answer, Context, Field, Prompt, Question, Role, Shape, Value};
pub use publisher::{Anchor, Publisher, SIGNATURE_FILE, Signature};
pub use rebuild_level::RebuildLevel;
pub use removal::{Carrier, Removal};
pub use rewording::{ExamScore, Gate, RewordPlan, Rewording};
pub use rule::{ActKind, Example, PassesFrom, Reads, Rule, Severity, Stage, Within, with_terms};
pub use rule_files::read_rule_folders;
pub use rule_id::RuleId;
pub use rules::Rules;
pub use selection::{Blobs, FileList, GitFile, GitFolder, GitMode, Selection};
pub use signals::Signals;
pub use snapshot::{Entry, Node, Snapshot};
pub use tree::{CERTIFICATE_FILE, File, MANIFEST_FILE, TRUST_FILE, Tree};
pub use usage::Usage;
pub use view::{Change, FileView, Line, LineText};
