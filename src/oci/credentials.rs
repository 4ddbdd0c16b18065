//! The login that `docker login`, `oras login` or `podman login` has saved.

use std::env;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::secrets::RegistryAuth;

use crate::skill::saved_text;

/// The name under which Docker saves its own registry's login.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";
/// The user that goes with an identity token.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub fn for_host(host: &str) -> Result<RegistryAuth> {
    let server = if host == "index.docker.io" { DOCKER_HUB } else { host };
    for file in files() {
        let cannot = || format!("cannot read the registry logins in {}", file.display());
        let text = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            bytes => saved_text::read(&bytes.with_context(cannot)?).with_context(cannot)?,
        };
        match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
            Ok(DockerCredential::UsernamePassword(user, password)) => {
                return Ok(RegistryAuth::Basic(user, password));
            }
            Ok(DockerCredential::IdentityToken(token)) => {
                return Ok(RegistryAuth::Basic(TOKEN_USER.into(), token));
            }
            // A helper fails when it has no login for the host.
            Err(
                CredentialRetrievalError::NoCredentialConfigured
                | CredentialRetrievalError::HelperFailure { .. },
            ) => {}
            Err(error) => bail!("{}: {error}", cannot()),
        }
    }
    Ok(RegistryAuth::Anonymous)
}

/// Such a file can name a program to run, so none is looked for in the working folder by default.
fn files() -> impl Iterator<Item = PathBuf> {
    let named = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder =
        |variable, below_home| named(variable).or_else(|| Some(named("HOME")?.join(below_home)));
    let files = [
        named("REGISTRY_AUTH_FILE"),
        folder("DOCKER_CONFIG", ".docker").map(|it| it.join("config.json")),
        named("XDG_RUNTIME_DIR").map(|it| it.join("containers/auth.json")),
        folder("XDG_CONFIG_HOME", ".config").map(|it| it.join("containers/auth.json")),
    ];
    files.into_iter().flatten()
}
